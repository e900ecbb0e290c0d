import type { Row } from '../row.ts';
import { CACHE_AND_SEARCH_ROWS } from './rows/caches-and-search.ts';
import { DATABASE_ROWS } from './rows/databases.ts';
import { SNAPSHOT_ROWS } from './rows/snapshots.ts';
import { STORAGE_ROWS } from './rows/storage.ts';
import { STREAM_AND_EVENT_ROWS } from './rows/streams-and-events.ts';
import { USER_AND_KEY_ROWS } from './rows/users-and-keys.ts';

export const DATA_STORE_ROWS: Row[] = [
  ...DATABASE_ROWS,
  ...CACHE_AND_SEARCH_ROWS,
  ...STORAGE_ROWS,
  ...SNAPSHOT_ROWS,
  ...STREAM_AND_EVENT_ROWS,
  ...USER_AND_KEY_ROWS,
];
