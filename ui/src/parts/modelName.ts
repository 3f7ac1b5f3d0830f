export const AUTO = "auto";

/** A model file goes by its name, without its folder or repository. */
export function modelName(model: string): string {
  if (model === AUTO) return "Auto";
  return /([^/\\]+)\.gguf$/.exec(model)?.[1] ?? model;
}
