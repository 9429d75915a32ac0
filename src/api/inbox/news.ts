import { Resource } from '../records/resource'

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
    return (await this.rows('news.posts')).flatMap(({ id, translations: [first] }) =>
      first?.title && first.content && first.images.length > 0
        ? [{ id, title: first.title, content: first.content, postUrl: first.postUrl }]
        : [],
    )
  }
}
