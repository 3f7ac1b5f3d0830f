import { useCallback, useLayoutEffect, useRef, useState } from "react";

const SLACK_PX = 8;

/** Follows new content only while the reader is at the bottom, and holds their place when earlier pages come in. */
export function useScrolling(firstEntry: number | undefined, lastMessage: number | undefined, hit: number | null) {
  const viewport = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const place = useRef({ follows: hit === null, top: 0, fromEnd: 0 });
  const [isAtBottom, setAtBottom] = useState(true);

  const settle = useCallback(() => {
    const box = viewport.current;
    if (!box) return;
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < SLACK_PX;
    const follows = isAtEnd || (place.current.follows && box.scrollTop >= place.current.top);
    if (follows && !isAtEnd) box.scrollTop = box.scrollHeight;
    // The end of an excerpt is not followed, or loading its next page would skip that page.
    place.current = {
      follows: follows && !box.querySelector(".later"),
      top: box.scrollTop,
      fromEnd: box.scrollHeight - box.scrollTop,
    };
    setAtBottom(follows);
  }, []);

  const toBottom = useCallback(() => {
    place.current = { ...place.current, follows: true, top: 0 };
    settle();
  }, [settle]);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(settle);
    for (const { current } of [viewport, content]) if (current) observer.observe(current);
    viewport.current?.addEventListener("scroll", settle, { passive: true });
    return () => observer.disconnect();
  }, [settle]);

  useLayoutEffect(() => {
    const box = viewport.current;
    if (box && firstEntry && !place.current.follows) box.scrollTop = box.scrollHeight - place.current.fromEnd;
  }, [firstEntry]);

  const seen = useRef(0);
  useLayoutEffect(() => {
    if (hit === null && lastMessage && lastMessage > seen.current) toBottom();
    seen.current = lastMessage ?? 0;
  }, [hit, lastMessage, toBottom]);

  useLayoutEffect(() => {
    const found = hit === null ? null : content.current?.querySelector(".found");
    found?.scrollIntoView({ block: found.clientHeight > innerHeight / 2 ? "start" : "center" });
  }, [hit]);

  return { viewport, content, isAtBottom, toBottom };
}
