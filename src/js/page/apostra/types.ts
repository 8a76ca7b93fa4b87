import type { CasementError } from "../../shared/error.js";
import type { Diagnostic } from "../../shared/types/widget.js";

export interface UploadProgress {
  /** An upload that starts again goes back to "hashing". */
  phase: "hashing" | "sending" | "finalizing";
  /** Bytes hashed or sent so far. */
  loaded: number;
  total: number;
}

export interface UploadOptions {
  advertiserId: string;
  /** A `File` or `Blob`, or in Node a path. */
  file: Blob | string;
  /** Default: the blob's type, else what its first bytes or its name's extension show. */
  contentType?: string;
  /** Default: the file's name. */
  name?: string;
  tags?: string[];
  /** Passed to Apostra as it is. */
  labels?: unknown;
  onProgress?: (progress: UploadProgress) => void;
  signal?: AbortSignal;
  /** The wait between checks on inspection, and before the first retry. Default 2,000. */
  pollMs?: number;
  /** How long inspection may take. Default 1,800,000. */
  inspectionMs?: number;
  /** Hears of an unknown option. Default: `console.warn`. */
  onDiagnostic?: (diagnostic: Diagnostic) => void;
}

export interface FinalizeOptions extends Omit<UploadOptions, "file" | "contentType" | "onProgress"> {
  /** From a failed upload's error, or an asset's `asset_ref`. */
  assetRef: string;
}

/** What an upload throws, with the ways to go on. */
export interface UploadError extends CasementError {
  /** Set if the bytes are in storage and `finalizeAsset` may yet succeed. */
  assetRef?: string;
  /** Apostra's own upload page, once Apostra has named it. */
  fallbackUrl?: string;
}

/** Apostra's answer to a finished upload, with the `asset_ref` that it was given. */
export interface Asset {
  asset_ref: string;
  asset_id: string;
  asset_name: string;
  tags: string[];
  labels: unknown;
  library_url: string;
  content_type: string;
  size_bytes: number;
  sha256: string;
  verified_media?: unknown;
  /** True if the asset was saved and its labels were not. `label_error` says why. */
  partial_write: boolean;
  label_error?: unknown;
}
