/** A JSON number that neither `number` nor `bigint` would print back exactly, such as `1.50`. */
export class JsonNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }

  toString(): string {
    return this.text;
  }
}
