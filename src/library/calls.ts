// Runs the library's calls. Each call gets its own context, returns plain JSON and throws only AstraError.
import { isChange, type Action, type Report } from '../actions/action'
import { applyChange, planAction } from '../actions/runner'
import type { HttpClientOptions } from '../api/http/client'
import { readOnlyFlagRefusal } from '../api/http/read-only'
import { createIncompleteListError, type Listing } from '../api/listing'
import type { Message, FormatAdvice } from '../base/advice'
import { listMessages } from '../base/diagnostic'
import { toAstraError, interrupted, invalid } from '../base/errors'
import type { ProjectFile } from '../core/config/project-file'
import type { Context } from '../core/context'
import { createCallContext, toPlainJson } from '../core/call-context'
import { formatCommandLine, createAdviceFormatter, type CommandLineContext } from '../present/kit/next-steps'
import { AstraError } from './error'
import type { Plan } from './types'

/** Formats a suggested command as a command line, and a suggested option as it would be written in code. */
export function createLibraryFormatter(typist: CommandLineContext): FormatAdvice {
  return createAdviceFormatter((step) =>
    step.command === undefined
      ? Object.entries(step.options)
          .map(([name, value]) => `${name}: ${JSON.stringify(name === 'allowHeld' ? [value].flat() : value)}`)
          .join(', ')
      : formatCommandLine(step, typist),
  )
}

export function toPublicError(error: unknown, formatAdvice: FormatAdvice, result?: unknown): AstraError {
  if (error instanceof AstraError) return error
  const { code, message, hint, cause } = toAstraError(error)
  return new AstraError(code, message, { hint: hint.map(formatAdvice).join('\n'), result, cause })
}

export class Calls {
  readonly formatAdvice: FormatAdvice
  private readonly closing = new AbortController()
  private readonly pending = new Set<Promise<unknown>>()

  constructor(
    private readonly shared: Context,
    private readonly readProjectFile: () => Promise<ProjectFile>,
    private readonly options: Partial<HttpClientOptions>,
    private readonly onWarning: (text: string) => void,
  ) {
    this.formatAdvice = createLibraryFormatter(shared)
  }

  answer<T>(work: (ctx: Context) => Promise<T>): Promise<T> {
    return this.guard(async () => toPlainJson(await work(await this.createContext()), this.formatAdvice))
  }

  /** Returns an iterable that fetches the list again each time it is iterated. */
  streamRows<T extends object>(noun: string, list: (ctx: Context) => Listing<T>): AsyncIterable<T> {
    return { [Symbol.asyncIterator]: () => this.read(noun, list) }
  }

  /** Plans an action. `extra` holds the keys that the matching command adds to the action's JSON. */
  plan<Input extends Subject, Data extends object, Subject>(
    action: Action<Input, Data, Data, Subject>,
    gather: (ctx: Context) => Promise<{ input: Input; extra?: object }>,
  ): Promise<Plan<Data>> {
    return this.guard(async () => {
      const { readOnly } = this.shared.settings
      const ctx = await this.createContext({ dryRun: readOnly })
      if (!readOnly) ctx.api.users.prefetchMeForWrite()
      const { input, extra } = await gather(ctx)
      const plan = await planAction(ctx, action, input)
      const toResult = ({ data, error }: Report<Data>): Data => {
        const result = toPlainJson({ ...data, ...extra }, this.formatAdvice)
        if (error) throw toPublicError(error, this.formatAdvice, result)
        return result
      }
      let isApplied = false
      const apply = async (): Promise<Data> => {
        if (!isChange(plan)) return toResult(plan)
        if (readOnly) throw readOnlyFlagRefusal()
        if (isApplied) throw invalid('This plan has been applied, or was tried.', 'Make a new plan for what is left.')
        isApplied = true
        const ignore = (): void => undefined
        const outcome = await applyChange(ctx, plan, {
          signal: ctx.signal,
          progress: ignore,
          news: ignore,
          tell: ignore,
        })
        for (const warning of listMessages(outcome.diagnostics, 'inconclusive', 'warning')) this.warn(warning)
        return toResult(outcome)
      }
      return {
        preview: toResult(isChange(plan) ? plan.preview : plan),
        warnings: listMessages(plan.diagnostics, 'inconclusive', 'warning').map(this.formatAdvice),
        apply: () => this.guard(apply),
      }
    })
  }

  /** Waits for any write in progress before it closes, so that the journal records the write. */
  async close(): Promise<void> {
    if (this.closing.signal.aborted) return
    this.closing.abort()
    await Promise.allSettled(this.pending)
    await this.shared.close()
  }

  private async *read<T extends object>(noun: string, list: (ctx: Context) => Listing<T>): AsyncGenerator<T> {
    try {
      const ctx = await this.guard(() => this.createContext())
      for await (const { rows, end } of list(ctx)) {
        await ctx.api.notifyOfBlankFields(rows)
        yield* toPlainJson(rows, this.formatAdvice)
        if (end && !end.complete) throw createIncompleteListError(noun, end.problem)
      }
    } catch (error) {
      throw toPublicError(error, this.formatAdvice)
    }
  }

  private warn(text: Message): void {
    this.onWarning(this.formatAdvice(text))
  }

  private createContext(options: Partial<HttpClientOptions> = {}): Promise<Context> {
    return createCallContext(this.shared, this.readProjectFile, {
      ...this.options,
      ...options,
      signal: this.closing.signal,
      onNotice: (text) => this.warn(text),
    })
  }

  private async guard<T>(work: () => Promise<T>): Promise<T> {
    if (this.closing.signal.aborted)
      throw new AstraError('usage', 'This client is closed.', { hint: 'Create a new one.' })
    const isStopped = (): boolean => this.shared.signal.aborted || this.closing.signal.aborted
    const call = isStopped() ? Promise.reject(interrupted()) : work()
    this.pending.add(call)
    try {
      return await call
    } catch (error) {
      const isAbort = isStopped() && !(error instanceof AstraError) && toAstraError(error).code === 'bug'
      throw toPublicError(isAbort ? interrupted() : error, this.formatAdvice)
    } finally {
      this.pending.delete(call)
    }
  }
}
