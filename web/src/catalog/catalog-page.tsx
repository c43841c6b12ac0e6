import type { ReactNode } from "react";
export default function CatalogPage(): ReactNode {
  return null;
}
