// Gives jobs to a worker, one at a time and in order. WebAssembly cannot be interrupted, so stopping means a fresh worker.

import wasmUrl from "oddly/engine.wasm?url";
import type { Progress } from "oddly/workbench";

import type { FromWorker, Jobs, Request, ToWorker } from "./protocol";
import EngineWorker from "./worker?worker&inline";

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiled once, so that a fresh worker starts at once and needs no network. */
export function engine(): Promise<WebAssembly.Module> {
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

interface Task {
  request: Request;
  module: WebAssembly.Module;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

export class Runner {
  private worker: Worker | undefined;
  private running: Task | undefined;
  private waiting: Task[] = [];

  constructor(private readonly onProgress: (progress: Progress) => void = (): void => undefined) {}

  /** Runs a job after any that came before it. */
  async run<Name extends keyof Jobs>(name: Name, job: Parameters<Jobs[Name]>[0]): Promise<ReturnType<Jobs[Name]>> {
    const module = await engine();
    return new Promise((resolve, reject) => {
      this.waiting.push({ request: { name, job } as Request, module, resolve, reject });
      this.runNext();
    });
  }

  /** Stops the jobs that pass this test, or else all. The others go on. */
  stop(isUnwanted: (request: Request) => boolean = (): boolean => true): void {
    const unwanted = this.waiting.filter(({ request }) => isUnwanted(request));
    this.waiting = this.waiting.filter((task) => !unwanted.includes(task));
    for (const task of unwanted) task.reject(new Stopped());
    if (this.running && isUnwanted(this.running.request)) this.endWorker(new Stopped());
  }

  /** Gives back the worker's memory, if it is idle. WebAssembly has no other way to. */
  release(): void {
    if (!this.running) this.endWorker(new Stopped());
  }

  private endWorker(why: Error): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.finish((task) => task.reject(why));
  }

  private finish(settle: (task: Task) => void): void {
    if (this.running) settle(this.running);
    this.running = undefined;
    this.runNext();
  }

  private runNext(): void {
    if (this.running) return;
    this.running = this.waiting.shift();
    if (!this.running) return;
    this.worker ??= this.start(this.running.module);
    this.worker.postMessage(this.running.request satisfies ToWorker);
  }

  private start(module: WebAssembly.Module): Worker {
    const worker = new EngineWorker();
    worker.onmessage = ({ data }: MessageEvent<FromWorker>): void => {
      if (worker !== this.worker) return;
      if ("progress" in data) this.onProgress(data.progress);
      else if ("failure" in data) this.endWorker(new Error(data.failure));
      else this.finish((task) => task.resolve(data.result));
    };
    worker.onerror = (event): void => {
      event.preventDefault();
      if (worker === this.worker) this.endWorker(new Error(event.message || "it crashed"));
    };
    worker.postMessage({ module } satisfies ToWorker);
    return worker;
  }
}
