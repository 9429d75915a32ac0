import * as z from 'zod'
import { listOf, map, text } from '../fields'
import { Resource } from '../resource'

const post = map({
  id: text,
  translations: listOf(map({ title: text, content: text, images: listOf(z.unknown()), postUrl: text })),
})

export interface Post {
  id: string | null
  title: string
  /** HTML. */
  content: string
  postUrl: string | null
}

export class News extends Resource {
  /** As on the dashboard, a post counts only when it has a title, a text and a picture. */
  async posts(): Promise<Post[]> {
    return (await this.rows('news.posts', post, {})).flatMap(({ id, translations: [first] }) =>
      first?.title && first.content && first.images.length > 0
        ? [{ id, title: first.title, content: first.content, postUrl: first.postUrl }]
        : [],
    )
  }
}
