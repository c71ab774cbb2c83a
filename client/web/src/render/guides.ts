// Lines over the picture: an event's radii, an effect's bounds, enclosures and clients' cameras.

import * as THREE from "three";
import type { Vector } from "../frame";

/** With a cone, only the sector that it covers is drawn. */
export interface Radius {
  at: Vector;
  metres: number;
  color: string;
  cone?: { direction: Vector; halfAngle: number };
}

export interface Box {
  center: Vector;
  halfSize: Vector;
  orientation?: number[];
  color: string;
}

type Guide = THREE.Mesh<THREE.BufferGeometry, THREE.Material> | THREE.Line<THREE.BufferGeometry, THREE.Material>;

const OVER = { transparent: true, depthTest: false, depthWrite: false };

function radiusGuides({ at, metres, color, cone }: Radius): Guide[] {
  const half = cone ? THREE.MathUtils.degToRad(cone.halfAngle) : Math.PI;
  const heading = cone ? Math.atan2(-cone.direction[2], cone.direction[0]) : 0;
  const band = (inner: number, opacity: number) => {
    const geometry = new THREE.RingGeometry(inner, metres, 96, 1, heading - half, 2 * half).rotateX(-Math.PI / 2);
    const material = new THREE.MeshBasicMaterial({ ...OVER, color, opacity, side: THREE.DoubleSide });
    const mesh = new THREE.Mesh(geometry, material);
    mesh.position.fromArray(at);
    return mesh;
  };
  return [band(cone ? 0 : metres * 0.93, 0.1), band(metres * 0.994 - 0.03, 0.85)];
}

function boxGuide({ center, halfSize, orientation, color }: Box): Guide {
  const geometry = new THREE.EdgesGeometry(new THREE.BoxGeometry(...halfSize.map((half) => 2 * half)));
  const lines = new THREE.LineSegments(geometry, new THREE.LineBasicMaterial({ ...OVER, color, opacity: 0.5 }));
  lines.position.fromArray(center);
  lines.quaternion.fromArray(orientation ?? [0, 0, 0, 1]).normalize();
  return lines;
}

export class Guides {
  readonly scene = new THREE.Scene();
  private shown: Guide[] = [];
  private signature = "";

  /** Returns whether anything has changed. */
  set(radii: Radius[], boxes: Box[]): boolean {
    const signature = JSON.stringify([radii, boxes]);
    if (signature === this.signature) {
      return false;
    }
    this.signature = signature;
    for (const guide of this.shown) {
      guide.removeFromParent().geometry.dispose();
      guide.material.dispose();
    }
    this.shown = [...radii.flatMap(radiusGuides), ...boxes.map(boxGuide)];
    this.shown.forEach((guide) => this.scene.add(guide));
    return true;
  }
}
