/** Tells whether some texts hold every word of `query` between them, in any case. */
export function matcher(query: string): (...texts: string[]) => boolean {
  const words = query.toLowerCase().split(/\s+/);
  return (...texts) => words.every((word) => texts.some((text) => text.toLowerCase().includes(word)));
}
