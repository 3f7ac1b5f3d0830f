/** A model file goes by its name, without its folder or repository. */
export function modelName(model: string): string {
  return /([^/\\]+)\.gguf$/.exec(model)?.[1] ?? model;
}
