import type { JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** The inner size of the element that gets the ref. */
export function useSize(): [RefObject<HTMLDivElement | null>, Size] {
  const ref = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current as HTMLDivElement;
    const measure = (): void => {
      const { clientWidth: width, clientHeight: height } = element;
      setSize((known) => (known.width === width && known.height === height ? known : { width, height }));
    };
    // The observer reports only after an empty frame has been painted.
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [ref, size];
}

interface CanvasProps extends Size {
  readonly label: string;
  /** Draws in CSS pixels. It is called again only when one of `inputs` has changed. */
  paint(context: CanvasRenderingContext2D): void;
  readonly inputs: readonly unknown[];
}

export function Canvas({ width, height, label, paint, inputs }: CanvasProps): JSX.Element {
  const ref = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const context = ref.current?.getContext('2d');
    if (!context || width <= 0 || height <= 0) return;
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    paint(context);
  }, [width, height, devicePixelRatio, ...inputs]);
  const [across, down] = [width, height].map((pixels) => Math.max(0, Math.round(pixels * devicePixelRatio)));
  const style = { width: `${width}px`, height: `${height}px` };
  return <canvas ref={ref} role="img" aria-label={label} width={across} height={down} style={style} />;
}
