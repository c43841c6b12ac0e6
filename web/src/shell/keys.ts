import { useEffect } from "react";
import { navigate } from "wouter/use-browser-location";
import { catalogUrl } from "../routes.ts";

/** Moves the focus among the elements that have `data-row`. */
function step(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const at = rows.findLastIndex((row) => row.contains(document.activeElement));
  rows[Math.max(0, Math.min(rows.length - 1, at + by))]?.focus();
}

function search(): void {
  const field = document.querySelector<HTMLElement>("[data-search]");
  if (field) field.focus();
  else navigate(catalogUrl(), { state: { search: true } });
}

/** By the keys that are pressed, one after the other. */
const KEYS: Record<string, () => void> = {
  "g o": () => navigate("/"),
  "g c": () => navigate(catalogUrl()),
  "/": search,
  j: () => step(1),
  k: () => step(-1),
  Escape: () => document.querySelector<HTMLElement>("[data-close]")?.click(),
};

function actionOf(target: Element, key: string, last: string): (() => void) | undefined {
  // A row that is no link itself leads where its `data-open` link does.
  if (key === "Enter" && target.matches("li[data-row]"))
    return () => target.querySelector<HTMLElement>("a[data-open]")?.click();
  // The other keys work again once the focus has left the field.
  if (key === "Escape" && target instanceof HTMLInputElement && target.matches("[data-search]") && !target.value)
    return () => target.blur();
  return target.closest("input, textarea, select") ? undefined : (KEYS[`${last} ${key}`] ?? KEYS[key]);
}

export function useKeys(): void {
  useEffect(() => {
    let last = "";
    const press = (event: KeyboardEvent): void => {
      const { key, target, ctrlKey, metaKey, altKey } = event;
      if (ctrlKey || metaKey || altKey || !(target instanceof Element)) return;
      // The focus leaves a dialog when its button goes, and Escape must still close it.
      if (document.querySelector("dialog[open]")) return;
      const act = actionOf(target, key, last);
      last = key;
      if (!act) return;
      event.preventDefault();
      act();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}
