import { bisect } from 'simple-statistics';

const NEGLIGIBLE = 1e-30;

/** P(|T| > t) for Student's t with whole degrees of freedom, by the finite series in powers of cos θ. */
export function twoSidedP(t: number, degrees: number): number {
  const angle = Math.atan(Math.abs(t) / Math.sqrt(degrees));
  const cosine = Math.cos(angle);
  const firstPower = degrees % 2;
  let term = cosine ** firstPower;
  let series = 0;
  for (let power = firstPower; power <= degrees - 2 && term > NEGLIGIBLE; power += 2) {
    series += term;
    term *= (cosine * cosine * (power + 1)) / (power + 2);
  }
  const inside = firstPower === 1 ? ((angle + Math.sin(angle) * series) * 2) / Math.PI : Math.sin(angle) * series;
  return Math.max(0, 1 - inside);
}

/** Every cell of every table asks for the same few. */
const criticalValues = new Map<string, number>();

/** The t at which `twoSidedP` equals `alpha`. */
export function criticalT(alpha: number, degrees: number): number {
  const key = `${alpha} ${degrees}`;
  const t = criticalValues.get(key) ?? bisect((value) => twoSidedP(value, degrees) - alpha, 0, 1e9, 200, 1e-10);
  criticalValues.set(key, t);
  return t;
}
