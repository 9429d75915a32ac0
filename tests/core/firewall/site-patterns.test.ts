import { expect, test } from 'vitest'
import { resemblesSite, matchesSite } from '../../../src/core/firewall/site-patterns'

test.each([
  ['*', 'shop.example.com', true],
  ['*', null, true],
  ['*.com', null, false],
  [' SHOP.example.com ', 'shop.Example.com', true],
  ['shop.example', 'shop.example.com', false],
  ['*.example.com', 'a.b.example.com', true],
  ['*.example.com', 'example.com', false],
  ['*.example.com', 'shop.example.com.example.net', false],
  ['*.example.com', 'shop-example.com', false],
  ['staging.*', 'www.staging.example.com', false],
  ['s*.*.com', 'shop.example.com', true],
  ['shop*shop', 'shop', false],
  ['*.com*.com', 'example.com', false],
])('%j against %j is %s', (pattern, domain, fits) => {
  expect(matchesSite(pattern, { domain })).toBe(fits)
})

test.each([
  ['stagign.*', 'staging.example.com', true],
  ['shop.example.co', 'shop.example.com', true],
  ['shop12.example.com', 'shop13.example.com', false],
  ['shop12.example.com', 'shop1.example.com', false],
  ['blog.example.com', 'shop.example.com', false],
])('%s may be a slip for %s: %s', (pattern, domain, resembles) => {
  expect(resemblesSite(pattern, { domain })).toBe(resembles)
})
