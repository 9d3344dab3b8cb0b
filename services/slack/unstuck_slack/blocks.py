"""Markdown as Block Kit messages, within Slack's limits, in which text stays text."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

SECTION_LIMIT = 3000
MAX_BLOCKS = 40
MESSAGE_LIMIT = 11_000
"""Slack refuses a message at about 13,000 characters in all."""

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
_STYLES = {"strong": "*", "em": "_", "s": "~"}
_FENCE = "```"
# mrkdwn has no escape for its own marks, so a literal one becomes a character that looks like it.
_LOOKALIKES = {"*": "∗", "~": "∼", "`": "ˋ", "_": "ˍ"}
_MARKS = re.compile(r"[*~`]|(?<![^\W_])_|_(?![^\W_])")
_UNBREAKABLE = re.compile(r"<[^<>]{1,2500}>|&\w+;|[^\s<&]{1,200}|.", re.DOTALL)


def messages(markdown: str, heading: str | None = None) -> list[dict[str, Any]]:
    """The arguments of one post or, for a long text, of several. `heading` is mrkdwn."""
    paragraphs = [*filter(None, [heading]), *(_block(node) for node in Node(_MARKDOWN.parse(markdown)).children)]
    posts: list[list[str]] = [[]]
    for section in (piece for paragraph in paragraphs for piece in _sections(paragraph) if piece.strip()):
        if len(posts[-1]) == MAX_BLOCKS or sum(map(len, posts[-1])) + len(section) > MESSAGE_LIMIT:
            posts.append([])
        posts[-1].append(section)
    return [_message(sections) for sections in posts if sections] or [_message([_literal(markdown[:400].strip())])]


def _message(sections: Sequence[str]) -> dict[str, Any]:
    """`verbatim` keeps Slack from making a mention of `@here`. Screen readers read `text` in place of the blocks."""
    blocks = [{"type": "section", "text": {"type": "mrkdwn", "text": each, "verbatim": True}} for each in sections]
    return {"text": next(_cut("\n\n".join(sections), 4000)), "blocks": blocks}


def _sections(paragraph: str) -> Iterator[str]:
    if not paragraph.startswith(_FENCE):
        return _cut(paragraph, SECTION_LIMIT)
    return (f"{_FENCE}{each}{_FENCE}" for each in _cut(paragraph[3:-3], SECTION_LIMIT - 6))


def _cut(text: str, limit: int) -> Iterator[str]:
    start = end = 0
    for piece in _UNBREAKABLE.finditer(text):
        if piece.end() - start > limit:
            line_end = text.rfind("\n", start + limit // 2, end) + 1 or end
            line_end = line_end if piece.end() - line_end <= limit else end
            yield text[start:line_end]
            start = line_end
        end = piece.end()
    yield text[start:]


def _block(node: Node) -> str:
    match node.type:
        case "fence" | "code_block":
            return f"{_FENCE}\n{_escaped(node.content).replace(_FENCE, 3 * _LOOKALIKES['`'])}{_FENCE}"
        case "heading":
            return f"*{_inline(node)}*"
        case "blockquote":
            return "> " + "\n".join(map(_block, node.children)).replace("\n", "\n> ")
        case "bullet_list" | "ordered_list":
            numbered = enumerate(node.children, int(node.attrs.get("start", 1)))
            marked = ((f"{at}." if node.type == "ordered_list" else "•", item) for at, item in numbered)
            bodies = ((mark, "\n".join(map(_block, item.children))) for mark, item in marked)
            return "\n".join(f"{mark} " + body.replace("\n", "\n    ") for mark, body in bodies)
    return _inline(node)


def _inline(node: Node) -> str:
    inner = "".join(map(_inline, node.children))
    match node.type:
        case "text":
            return _literal(node.content)
        case "code_inline":
            return f"`{_escaped(node.content).replace('`', _LOOKALIKES['`'])}`"
        case "softbreak":
            return " "
        case "hardbreak":
            return "\n"
        case "link" if str(node.attrs["href"]).startswith(("http://", "https://", "mailto:")):
            link = f"<{_escaped(str(node.attrs['href']))}|{inner.replace(chr(10), ' ')}>"
            return link if len(link) <= 2500 else inner
    mark = _STYLES.get(node.type, "")
    return f"{mark}{inner}{mark}"


def _literal(text: str) -> str:
    return _MARKS.sub(lambda found: _LOOKALIKES[found[0]], _escaped(text))


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
