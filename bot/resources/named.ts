import type { Row } from './row.ts';

export const NAMED_ROWS: Row[] = [];
