import { command } from '../../cli/command'
import { count } from '../../cli/input'
import { postBlocks } from '../../present/inbox'

export const commands = command({
  name: 'whats-new',
  summary: 'Read the product news',
  details: 'It needs no sign-in.',
  examples: ['astra whats-new --limit 3'],
  inputs: { limit: count('-L, --limit <n>', 'Print at most this many posts') },
  async run({ api }, { limit }) {
    const posts = (await api.news.listPosts()).slice(0, limit)
    if (posts.length === 0) return { data: posts, text: ['There is no news.'] }
    return {
      data: posts,
      text: async () => (await Promise.all(posts.map(postBlocks))).flatMap((blocks) => ['', ...blocks]).slice(1),
    }
  },
})
