export interface Place {
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
}

/** A mistake in what the user gave. Its message is complete, so it is shown with no stack trace. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly place: Place;

  constructor(cause: string, place: Place = {}) {
    const where = [place.file, place.line, place.column].filter((part) => part !== undefined).join(':');
    super(where ? `${where}: ${cause}` : cause);
    this.place = place;
  }
}

/** Also true for one thrown by another copy of this package, as a plug-in may load. */
export function isInputError(error: unknown): error is InputError {
  return error instanceof Error && error.name === 'InputError';
}
