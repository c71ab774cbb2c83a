// Prints the nanoseconds of processor time per particle and tick that three.quarks takes to simulate the fountain: life 1-2 s, a
// 30 degree cone at 2-4 m/s, gravity, drag 0.5, size and colour linear over life. Nothing is drawn.
// Usage: node fountain.mjs [PARTICLES]
import {MeshBasicMaterial, Scene} from 'three';

console.log = console.error; // three.quarks prints a banner as it loads
const Q = await import('three.quarks');

const TICK = 1 / 60;
const MEAN_LIFE = 1.5;
const particles = Number(process.argv[2] ?? 4000);

const system = new Q.ParticleSystem({
    duration: 1000,
    worldSpace: true,
    shape: new Q.ConeEmitter({radius: 0, angle: Math.PI / 6}),
    emissionOverTime: new Q.ConstantValue(particles / MEAN_LIFE),
    startLife: new Q.IntervalValue(1, 2),
    startSpeed: new Q.IntervalValue(2, 4),
    material: new MeshBasicMaterial(),
    behaviors: [
        new Q.ApplyForce(new Q.Vector3(0, -1, 0), new Q.ConstantValue(9.8)),
        new Q.LimitSpeedOverLife(new Q.ConstantValue(0), 0.5 / 20), // its only drag: 20 x dampen a second
        new Q.SizeOverLife(new Q.PiecewiseBezier([[new Q.Bezier(1, 2 / 3, 1 / 3, 0), 0]])),
        new Q.ColorOverLife(new Q.Gradient([[new Q.Vector3(1, 1, 0), 0], [new Q.Vector3(1, 0, 0), 1]], [[1, 0], [0, 1]])),
    ],
});
system.emitter.rotation.x = -Math.PI / 2;
new Scene().add(system.emitter);

function measure(ticks) {
    let steps = 0;
    const start = process.cpuUsage();
    for (let tick = 0; tick < ticks; tick++) {
        system.update(TICK);
        steps += system.particleNum;
    }
    const {user, system: kernel} = process.cpuUsage(start);
    return ((user + kernel) * 1000) / steps;
}

measure(300); // until the count is steady and the code compiled
const samples = Array.from({length: 7}, () => measure(120)).sort((a, b) => a - b);
process.stdout.write(`${samples[3].toFixed(1)}\n`);
