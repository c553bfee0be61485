// Ground feet near a point, for the dimensions shown while drawing. The findings measure afresh.
let scale;
export const calibrate = (study) => (scale = study.feet_per_degree);

const cos = (degrees) => Math.cos((degrees * Math.PI) / 180);

// Returns the ways between [longitude, latitude] and feet east and north of `origin`.
export function frameAt([lon, lat]) {
  const [east, north] = [(scale.east * cos(lat)) / cos(scale.latitude), scale.north];
  return {
    toFeet: (point) => [(point[0] - lon) * east, (point[1] - lat) * north],
    toDegrees: ([x, y]) => [lon + x / east, lat + y / north],
  };
}

export const middleOf = (points) => [0, 1].map((axis) => {
  const values = points.map((point) => point[axis]);
  return (Math.min(...values) + Math.max(...values)) / 2;
});

export const edgesOf = (points, closed) =>
  points.map((point, i) => [point, points[(i + 1) % points.length]]).slice(0, closed ? undefined : -1);

export function lengthFt(points) {
  const feet = points.map(frameAt(middleOf(points)).toFeet);
  return edgesOf(feet, false).reduce((sum, [a, b]) => sum + Math.hypot(b[0] - a[0], b[1] - a[1]), 0);
}

// Positive if the ring runs anticlockwise.
export function signedSqft(ring) {
  const feet = ring.map(frameAt(middleOf(ring)).toFeet);
  return edgesOf(feet, true).reduce((sum, [a, b]) => sum + a[0] * b[1] - b[0] * a[1], 0) / 2;
}

export const areaSqft = (rings) => rings.reduce((sum, ring, i) => sum + (i ? -1 : 1) * Math.abs(signedSqft(ring)), 0);
