// Gives jobs to a worker, one at a time. WebAssembly cannot be interrupted, so stopping means a fresh worker.

import wasmUrl from "oddly/engine.wasm?url";

import type { FromWorker, Jobs, ToWorker } from "./protocol";
import EngineWorker from "./worker?worker&inline";

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiled once, so that a fresh worker starts at once and needs no network. */
function engine(): Promise<WebAssembly.Module> {
  compiled ??= fetch(wasmUrl)
    .then((response) => response.arrayBuffer())
    .then((bytes) => WebAssembly.compile(bytes))
    .catch(() => {
      compiled = undefined;
      throw new Error("its file could not be loaded");
    });
  return compiled;
}

/** A job's end when a newer job or the user stopped it. */
export class Stopped extends Error {}

export class Runner {
  private worker: Worker | undefined;
  private job: { resolve(result: unknown): void; reject(error: Error): void } | undefined;

  constructor(private readonly onProgress: (fraction: number) => void = (): void => undefined) {}

  /** Runs a job in place of any that is under way. */
  async run<Name extends keyof Jobs>(name: Name, job: Parameters<Jobs[Name]>[0]): Promise<ReturnType<Jobs[Name]>> {
    const module = await engine();
    if (this.job) this.stop();
    const worker = (this.worker ??= this.start(module));
    return new Promise((resolve, reject) => {
      this.job = { resolve, reject };
      worker.postMessage({ name, job } satisfies ToWorker);
    });
  }

  /** Ends the worker, and with it the job and all its memory. */
  stop(why: Error = new Stopped()): void {
    const { worker, job } = this;
    this.worker = undefined;
    this.job = undefined;
    worker?.terminate();
    job?.reject(why);
  }

  private start(module: WebAssembly.Module): Worker {
    const worker = new EngineWorker();
    worker.onmessage = ({ data }: MessageEvent<FromWorker>): void => {
      if (worker !== this.worker) return;
      if ("progress" in data) return this.onProgress(data.progress);
      if ("failure" in data) return this.stop(new Error(data.failure));
      this.job?.resolve(data.result);
      this.job = undefined;
    };
    worker.onerror = (event): void => {
      event.preventDefault();
      if (worker === this.worker) this.stop(new Error(event.message || "it crashed"));
    };
    worker.postMessage({ module } satisfies ToWorker);
    return worker;
  }
}
