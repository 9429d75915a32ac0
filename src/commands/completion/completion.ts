import { keysOf } from '../../base/json'
import { standaloneCommand, type Command } from '../../cli/command'
import { EXIT } from '../../cli/exit-codes'
import { choice, required, text } from '../../cli/input'
import type { CompletionShell } from './suggestions'

// Site and project names come from the server, so no script here evaluates or expands a suggestion. That rules out
// the usual generated scripts, which pass them through `compgen -W`.
const SHELLS = {
  bash: {
    install: `echo 'source <(astra completion bash)' >> ~/.bashrc`,
    script: `_astra() {
  local word program=astra
  [[ $1 == *astra-terminal ]] && program=astra-terminal
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(
    "$program" completion suggest bash -- "\${COMP_LINE:0:COMP_POINT}" 2>/dev/null </dev/null
  )
}
complete -o default -F _astra astra astra-terminal`,
  },
  zsh: {
    install: `echo 'source <(astra completion zsh)' >> ~/.zshrc`,
    script: `#compdef astra astra-terminal
_astra() {
  local -a found
  found=(\${(f)"$("\${words[1]:t}" completion suggest zsh -- "\${(j: :)words[1,CURRENT]}" 2>/dev/null </dev/null)"})
  compset -P '--[^=]#='
  if (( $#found )); then compadd -M 'm:{a-zA-Z}={A-Za-z}' -a found; else _files; fi
}
if [[ $funcstack[1] == _astra ]]; then
  _astra "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _astra astra astra-terminal
fi`,
  },
  fish: {
    install: 'astra completion fish > ~/.config/fish/completions/astra.fish',
    script: `function __astra_suggest
    set -l found ($argv[1] completion suggest fish -- (commandline -cp | string collect) 2>/dev/null </dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path (commandline -ct)
    end
end
for name in astra astra-terminal
    complete -c $name -f -a "(__astra_suggest $name)"
end`,
  },
  powershell: {
    install: `Add-Content $PROFILE 'astra completion powershell | Out-String | Invoke-Expression'`,
    script: `Register-ArgumentCompleter -Native -CommandName astra, astra-terminal -ScriptBlock {
  param($word, $command, $cursor)
  $length = $cursor - $command.Extent.StartOffset
  # Windows PowerShell does not pass a double quote on whole, nor does it read UTF-8 unless it is told to.
  $line = $command.Extent.Text.PadRight($length).Substring(0, $length).Replace('"', "'")
  $encoding = [Console]::OutputEncoding
  try {
    [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
    $found = & $command.GetCommandName() completion suggest powershell $line 2>$null
  } finally {
    [Console]::OutputEncoding = $encoding
  }
  foreach ($text in $found) { [Management.Automation.CompletionResult]::new($text, $text, 'ParameterValue', $text) }
}`,
  },
}

function scriptCommand(shell: CompletionShell): Command {
  const { install, script } = SHELLS[shell]
  return standaloneCommand({
    name: shell,
    summary: `Print the completion script for ${shell}`,
    details: `It completes commands, flags and their values, and the names of your sites and projects. To install it: ${install}`,
    examples: [`astra completion ${shell}`],
    run: () => Promise.resolve({ data: { shell, script }, raw: script }),
  })
}

const suggest = standaloneCommand({
  name: 'suggest',
  summary: 'Print the completions of a command line (used by the completion scripts)',
  examples: ["astra completion suggest bash -- 'astra sites '"],
  inputs: {
    shell: required(choice('<shell>', 'The shell to quote for', keysOf(SHELLS))),
    line: required(text('<line>', 'The command line up to the cursor')),
  },
  async run(run, { shell, line }) {
    const [{ listSuggestions }, { areas }] = await Promise.all([import('./suggestions'), import('..')])
    const words = await listSuggestions(run, areas, shell, line)
    if (run.flags.json) return { data: words, text: [] }
    await run.io.write(words.map((word) => `${word}\n`).join(''))
    return EXIT.ok
  },
})

export const commands = [...keysOf(SHELLS).map(scriptCommand), suggest]
