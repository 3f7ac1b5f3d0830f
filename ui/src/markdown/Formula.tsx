// TeX becomes MathML elements, which the webview sets in the system's maths font. No HTML string is made.

import { useLayoutEffect, useRef } from "react";
import temml from "temml";
import type { MathToken } from "./mathTokens";

export function Formula({ token: { raw, text, isDisplay } }: { token: MathToken }) {
  const box = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    if (!box.current) return;
    try {
      temml.render(text, box.current, { displayMode: isDisplay, throwOnError: true, maxSize: [10, 100], wrap: "none" });
    } catch {
      box.current.textContent = raw;
    }
    // `\label` and `\ref` would name and link to parts of the page.
    for (const part of box.current.querySelectorAll("[id], [href]")) {
      part.removeAttribute("id");
      part.removeAttribute("href");
    }
  }, [raw, text, isDisplay]);
  return (
    <span
      ref={box}
      dir="ltr"
      className={isDisplay ? "formula display" : "formula"}
      tabIndex={isDisplay ? 0 : undefined}
    />
  );
}
