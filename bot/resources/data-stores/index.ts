import type { Row } from '../row.ts';

export const DATA_STORE_ROWS: Row[] = [];
