/** Keeps computed values by key. When it is full it forgets them all, so that a long sweep does not grow. */
export function boundedMemo<Value>(maxKept: number): (key: string, compute: (key: string) => Value) => Value {
  const kept = new Map<string, Value>();
  return (key, compute) => {
    let value = kept.get(key);
    if (value === undefined) {
      if (kept.size >= maxKept) kept.clear();
      value = compute(key);
      kept.set(key, value);
    }
    return value;
  };
}
