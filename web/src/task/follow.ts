import { type DOMAttributes, type RefObject, useLayoutEffect, useRef, useState } from "react";

interface Follow {
  isFollowing: boolean;
  setFollowing(isFollowing: boolean): void;
  /** For the element that scrolls. */
  handlers: DOMAttributes<HTMLElement>;
}

/** Keeps the end in view after each render, from when the user scrolls there until they scroll up. */
export function useFollow(scroller: RefObject<HTMLElement | null>, isOn: boolean): Follow {
  const [isFollowing, setFollowing] = useState(isOn);
  const lastTop = useRef(0);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || !isFollowing) return;
    element.scrollTop = element.scrollHeight;
    lastTop.current = element.scrollTop;
  });
  const leave = ({ scrollTop }: HTMLElement): void => void (scrollTop > 0 && setFollowing(false));
  const handlers: DOMAttributes<HTMLElement> = {
    onScroll({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) {
      const isAtEnd = scrollHeight - scrollTop - clientHeight < 4;
      if (isAtEnd && scrollTop > lastTop.current) setFollowing(true);
      else if (!isAtEnd && scrollTop < lastTop.current) setFollowing(false);
      lastTop.current = scrollTop;
    },
    // These come before their scroll, which a log that grows fast would undo.
    onWheel: ({ deltaY, currentTarget }) => deltaY < 0 && leave(currentTarget),
    onKeyDownCapture: ({ key, currentTarget }) => ["ArrowUp", "PageUp", "Home"].includes(key) && leave(currentTarget),
    // What is unfolded must not be pushed out of view.
    onClickCapture: ({ target, currentTarget }) =>
      target instanceof Element && target.closest("[aria-expanded]") && leave(currentTarget),
  };
  return { isFollowing, setFollowing, handlers: isOn ? handlers : {} };
}
