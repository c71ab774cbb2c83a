// Effects that between them use each shape, generator and behaviour of three.quarks.
import * as THREE from 'three';
import * as Q from 'three.quarks';

const COUNT = 1000;

const constant = (value) => new Q.ConstantValue(value);
const between = (low, high) => new Q.IntervalValue(low, high);
const bezier = (...controls) => new Q.PiecewiseBezier([[new Q.Bezier(...controls), 0]]);
const vector = (...parts) => new Q.Vector3(...parts);
const rgba = (...parts) => new Q.Vector4(...parts);
const burst = (count, time = 0) => ({time, count: constant(count), cycle: 1, interval: 0.1, probability: 1});
const fade = () => new Q.Gradient([[vector(1, 0.8, 0.2), 0.1], [vector(0.2, 0.1, 0.9), 0.7]], [[1, 0], [0.9, 0.3], [0, 1]]);
const ring = () => new Q.ConeEmitter({radius: 0.5, angle: 0.5, thickness: 0});

function emitter(settings, name = 'main') {
    const system = new Q.ParticleSystem({
        duration: 2,
        looping: false,
        worldSpace: true,
        shape: ring(),
        startLife: constant(2),
        startSpeed: between(1, 3),
        emissionOverTime: constant(0),
        emissionBursts: [burst(COUNT)],
        material: new THREE.MeshBasicMaterial({transparent: true}),
        ...settings,
    });
    system.emitter.name = name;
    return system.emitter;
}

const shaped = (shape, settings) => emitter({shape, ...settings});
const behaving = (...behaviors) => emitter({behaviors});
const streaming = (rate, settings) => emitter({emissionBursts: [], emissionOverTime: rate, ...settings});

function nested(child, scale) {
    child.position.set(1, 0.5, 0);
    child.rotation.set(0.3, 0, -0.8);
    const group = new THREE.Group().add(child);
    group.position.set(-2, 1, 3);
    group.rotation.set(-1, 0.6, 0.2);
    group.scale.set(...scale);
    return group;
}

function withChild(mode, parentSettings, childSettings) {
    const shape = new Q.HemisphereEmitter({radius: 0.1, thickness: 0});
    const child = emitter({shape, onlyUsedByOther: true, duration: 0.5, ...childSettings}, 'child');
    const parent = emitter({emissionBursts: [burst(200)], startSpeed: constant(2), ...parentSettings});
    parent.system.addBehavior(new Q.EmitSubParticleSystem(parent.system, false, child, mode));
    return new THREE.Group().add(parent, child);
}

function prefab() {
    const late = streaming(constant(1200), {looping: true, duration: 0.3});
    const root = new Q.QuarksPrefab().add(late);
    root.addParticleSystemAnimation(late, 0.1, 0.5);
    root.addParticleSystemAnimation(root.add(emitter({}, 'other')).children[1], 0, 5);
    late.system.pause();
    return root;
}

function meshSurface() {
    const geometry = new THREE.CylinderGeometry(0.3, 1, 2, 8, 1, false, 0, Math.PI * 2);
    return shaped(new Q.MeshSurfaceEmitter(geometry), {instancingGeometry: geometry, renderMode: Q.RenderMode.Mesh});
}

const swept = (mode) =>
    streaming(constant(900), {shape: new Q.CircleEmitter({radius: 1, arc: 4, thickness: 0, mode, speed: constant(0.8)})});

export const cases = {
    point: () => shaped(new Q.PointEmitter()),
    sphere: () => shaped(new Q.SphereEmitter({radius: 1, thickness: 0.3})),
    sphere_arc: () => shaped(new Q.SphereEmitter({radius: 1, thickness: 0, arc: 2})),
    hemisphere: () => shaped(new Q.HemisphereEmitter({radius: 2, thickness: 0.2})),
    circle: () => shaped(new Q.CircleEmitter({radius: 2, thickness: 0.3, arc: 2.5})),
    cone_rim: () => shaped(ring()),
    cone_filled: () => shaped(new Q.ConeEmitter({radius: 2, angle: 0.1, thickness: 0.6})),
    donut: () => shaped(new Q.DonutEmitter({radius: 2, donutRadius: 0.5, thickness: 0, arc: 3})),
    rectangle: () => shaped(new Q.RectangleEmitter({width: 4, height: 2, thickness: 0})),
    grid: () => shaped(new Q.GridEmitter({width: 4, height: 2, column: 4, row: 3})),
    mesh_surface: meshSurface,
    arc_loop: () => swept(Q.EmitterMode.Loop),
    arc_ping_pong: () => swept(Q.EmitterMode.PingPong),
    arc_spread: () => shaped(new Q.CircleEmitter({radius: 1, arc: 3, thickness: 0, mode: Q.EmitterMode.Burst, spread: 0.25})),

    rate: () => streaming(constant(1500), {startLife: between(0.3, 0.9), looping: true, duration: 0.5}),
    rate_curve: () => streaming(bezier(1500, 1500, 0, 300), {startSpeed: bezier(1, 1, 4, 5), startSize: bezier(2, 1, 1, 0)}),
    bursts: () => emitter({emissionBursts: [burst(400), burst(300, 0.4)], looping: true, duration: 0.6}),
    prewarm: () => streaming(constant(600), {looping: true, prewarm: true, duration: 1, startLife: constant(1.5)}),
    prefab,

    turned: () => nested(emitter({}), [1, 1, 1]),
    scaled: () => nested(emitter({worldSpace: false, startSize: between(0.2, 0.4)}), [2, 2, 2]),
    mirrored: () => nested(shaped(new Q.CircleEmitter({radius: 1, arc: 2, thickness: 0}), {worldSpace: false}), [-1, 1, 1]),
    local_force: () => nested(emitter({worldSpace: false, behaviors: [new Q.ApplyForce(vector(1, 0, -1), constant(3))]}), [2, 2, 2]),

    color_range: () => emitter({startColor: new Q.ColorRange(rgba(1, 0, 0.2, 1), rgba(0, 0.6, 0.4, 0.5))}),
    color_over_life: () => emitter({startColor: new Q.ConstantColor(rgba(1, 0.5, 0.8, 0.7)), behaviors: [new Q.ColorOverLife(fade())]}),
    color_along_cycle: () => streaming(constant(900), {duration: 1, looping: true, startColor: fade()}),
    two_gradients: () =>
        behaving(new Q.ColorOverLife(new Q.RandomColorBetweenGradient(fade(), new Q.Gradient([[vector(0, 1, 0), 0]], [[1, 0]])))),
    color_by_speed: () => behaving(new Q.ColorBySpeed(fade(), between(0, 4))),
    size_over_life: () =>
        emitter({
            startSize: between(0.5, 1),
            behaviors: [new Q.SizeOverLife(new Q.PiecewiseBezier([[new Q.Bezier(0.5, 1, 2, 2), 0], [new Q.Bezier(2, 2, 1, 0), 0.3]]))],
        }),
    size_per_axis: () =>
        emitter({
            startSize: new Q.Vector3Function(between(1, 2), constant(0.5), constant(0.1)),
            behaviors: [new Q.SizeOverLife(new Q.Vector3Function(bezier(1, 1, 0, 0), bezier(1, 4, 7, 10), constant(1)))],
        }),
    size_by_speed: () => behaving(new Q.SizeBySpeed(bezier(0.2, 1, 1, 3), between(0, 4))),

    apply_force: () => behaving(new Q.ApplyForce(vector(0, -1, 0), constant(9.8)), new Q.ApplyForce(vector(1, 0, 0), constant(2))),
    force_over_life: () => nested(behaving(new Q.ForceOverLife(bezier(6, 6, -6, -6), between(-8, 0), constant(1))), [1, 1, 1]),
    gravity_force: () => nested(behaving(new Q.GravityForce(vector(-6, -3, 0), 150)), [1, 1, 1]),
    orbit: () => behaving(new Q.OrbitOverLife(bezier(0, 2, 2, 3), vector(0, 1, 0))),
    speed_over_life: () => behaving(new Q.SpeedOverLife(bezier(2, 1, 0.5, 0))),
    limit_speed: () => behaving(new Q.LimitSpeedOverLife(bezier(2, 1, 0.5, 0.5), 0.3)),
    limit_to_nothing: () => behaving(new Q.LimitSpeedOverLife(constant(0), 0.1)),
    change_direction: () => shaped(new Q.GridEmitter({width: 1, height: 1}), {behaviors: [new Q.ChangeEmitDirection(constant(0.5))]}),
    noise: () => shaped(new Q.PointEmitter(), {startSpeed: constant(0), behaviors: [new Q.Noise(constant(2), constant(1))]}),
    turbulence: () =>
        shaped(new Q.SphereEmitter({radius: 20, thickness: 0}), {
            startSpeed: constant(0),
            behaviors: [new Q.TurbulenceField(vector(2, 2, 2), 2, vector(4, 4, 4), vector(0.1, 0.1, 0.1))],
        }),
    turning_and_tiles: () =>
        emitter({
            uTileCount: 4,
            vTileCount: 2,
            startRotation: between(0, 1),
            behaviors: [new Q.RotationOverLife(between(1, 2)), new Q.FrameOverLife(bezier(0, 2, 4, 7))],
        }),
    turning_by_speed: () => behaving(new Q.RotationBySpeed(bezier(0, 1, 2, 3), between(0, 4))),
    spinning_mesh: () =>
        emitter({
            renderMode: Q.RenderMode.Mesh,
            instancingGeometry: new THREE.BoxGeometry(1, 2, 3),
            startRotation: new Q.RandomQuatGenerator(),
            behaviors: [new Q.Rotation3DOverLife(new Q.AxisAngleGenerator(vector(0, 1, 0), constant(2)))],
        }),
    trail: () =>
        emitter({
            renderMode: Q.RenderMode.Trail,
            rendererEmitterSettings: {startLength: constant(14)},
            behaviors: [new Q.WidthOverLength(bezier(1, 1, 0, 0))],
        }),

    child_at_death: () => withChild(Q.SubParticleEmitMode.Death, {startLife: constant(0.35)}, {emissionBursts: [burst(5)]}),
    child_at_birth: () => withChild(Q.SubParticleEmitMode.Birth, {}, {emissionBursts: [burst(5)]}),
    child_that_follows: () =>
        withChild(Q.SubParticleEmitMode.Birth, {emissionBursts: [burst(150)]}, {duration: 0.25, emissionBursts: [], emissionOverTime: constant(60)}),
    child_every_frame: () =>
        withChild(Q.SubParticleEmitMode.Frame, {emissionBursts: [burst(100)]}, {emissionBursts: [burst(1)], startLife: constant(0.4)}),
};
