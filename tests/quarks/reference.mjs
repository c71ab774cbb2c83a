// Saves each case as three.quarks writes it, runs it there, and prints what its particles are like at some steps.
// Usage: node reference.mjs FOLDER STEP...
import {writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {Group, Scene, Vector3} from 'three';

import {cases} from './cases.mjs';

const TICK = 1 / 60;
const [folder, ...rest] = process.argv.slice(2);
const steps = rest.map(Number);

// A fixed stream, so that the test gives the same result every time.
let state = 1;
Math.random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
};

function describe(emitter, particle) {
    const at = new Vector3().copy(particle.position);
    const velocity = new Vector3().copy(particle.velocity);
    let size = Math.max(...particle.size.toArray());
    if (!emitter.system.worldSpace) {
        at.applyMatrix4(emitter.matrixWorld);
        velocity.add(particle.position).applyMatrix4(emitter.matrixWorld).sub(at);
        size *= emitter.matrixWorld.getMaxScaleOnAxis();
    }
    return [...at.toArray(), ...velocity.toArray(), size, ...particle.color.toArray()];
}

function summarise(emitter) {
    const {particles, particleNum} = emitter.system;
    const rows = particles.slice(0, particleNum).map((particle) => describe(emitter, particle));
    const average = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
    const columns = (rows[0] ?? []).map((_, index) => rows.map((row) => row[index]));
    const mean = columns.map(average);
    const spread = columns.map((column, index) => Math.sqrt(average(column.map((value) => (value - mean[index]) ** 2))));
    const newborn = particles.slice(0, particleNum).filter((particle) => particle.age === TICK).length;
    return {count: rows.length, newborn, mean, spread};
}

function run(root) {
    const emitters = [];
    root.traverse((node) => node.system && emitters.push(node));
    root.play?.();
    const moments = {};
    for (let step = 1; step <= Math.max(...steps); step++) {
        root.update?.(TICK);
        emitters.forEach((emitter) => emitter.system.update(TICK));
        if (steps.includes(step)) {
            moments[step] = Object.fromEntries(emitters.map((emitter) => [emitter.name, summarise(emitter)]));
        }
    }
    return moments;
}

const results = {};
for (const [name, make] of Object.entries(cases)) {
    const made = make();
    const root = made.system ? new Group().add(made) : made; // a lone emitter is saved without its materials
    new Scene().add(root).updateMatrixWorld();
    writeFileSync(join(folder, `${name}.json`), JSON.stringify(root.toJSON()));
    results[name] = run(root);
}
console.log(JSON.stringify(results));
