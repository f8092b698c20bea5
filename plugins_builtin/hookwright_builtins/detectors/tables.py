"""Values that only the header of their column gives away, in CSV, TSV or Markdown."""

from .shapes import Regex, Spans

_CELLS = {mark: Regex(rf'(?:^|[{mark}])("[^"]*"|[^{mark}\r]*)') for mark in ",;|\t"}
_SEPARATOR = f"[{''.join(_CELLS)}]"


class Column:
    """`pattern` matches from the column's name to the last row, far beyond a label's reach."""

    def __init__(self, name: str, value: str) -> None:
        name = rf"(?i:(?:{name})(?:[ _-]?(?:number|num|no|nr|#))?)"
        self.pattern = rf'(?a){name}[ "]*(?:{_SEPARATOR}.*|\r)?(?:\n.*{_SEPARATOR}.*)+'
        self._name = Regex(rf'(?:\b|_|(?<=[a-z])(?=[A-Z])){name}[ "]*$')
        self._value = Regex(rf'(?a)[ "]*({value})[ "]*')

    def refine(self, text: str, start: int, end: int) -> Spans:
        header, *rows = text[text.rfind("\n", 0, start) + 1 : end].split("\n")
        cells = _CELLS[max(_CELLS, key=header.count)].compiled
        # Counted from the right, since a long header may begin before the text that is shown.
        names = cells.findall(header)[::-1]
        columns = [i for i, name in enumerate(names) if self._name.compiled.search(name[-40:])]
        position = text.index("\n", start) + 1
        for row in rows:
            spans = [cell.span(1) for cell in cells.finditer(row)][::-1]
            for index in columns if len(spans) >= len(names) > 1 else ():
                if value := self._value.compiled.fullmatch(row, *spans[index]):
                    yield position + value.start(1), position + value.end(1)
            position += len(row) + 1
