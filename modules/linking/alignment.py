"""Pairs the words of two names so that their similarities add up to the most."""

from ..kernels.compiler import Array, compiled, inlined
from .similarities import SIMILARITY_COUNT

SCRATCH_ROWS = 5


@inlined
def align(table: Array, rows: int, columns: int, hungarian: bool, scratch: Array, totals: Array) -> None:
    """The total of each similarity in `table[row, column, which]`. The usual small cases need no search."""
    if rows == 1 or columns == 1:
        for which in range(SIMILARITY_COUNT):
            totals[which] = 0
        for at in range(max(rows, columns)):
            pair = table[0, at] if rows == 1 else table[at, 0]
            for which in range(SIMILARITY_COUNT):
                totals[which] = max(totals[which], pair[which])
    elif rows == columns == 2 and not hungarian:
        for which in range(SIMILARITY_COUNT):
            a, b, c, d = table[0, 0, which], table[0, 1, which], table[1, 0, which], table[1, 1, which]
            totals[which] = a + d if max(a, d) >= max(b, c) else b + c
    else:
        for which in range(SIMILARITY_COUNT):
            if hungarian:
                totals[which] = _hungarian_total(table, which, rows, columns, scratch)
            else:
                totals[which] = _greedy_total(table, which, rows, columns)


@inlined
def _greedy_total(table: Array, which: int, rows: int, columns: int) -> float:
    """Takes the most similar free pair of `table[row, column, which]` until one side runs out."""
    total, taken_rows, taken_columns = 0.0, 0, 0
    for _ in range(min(rows, columns)):
        best, best_row, best_column = -1.0, 0, 0
        for row in range(rows):
            for column in range(0 if (taken_rows >> row) & 1 else columns):
                value = -1.0 if (taken_columns >> column) & 1 else table[row, column, which]
                is_better = value > best
                best = max(best, value)
                best_row, best_column = row if is_better else best_row, column if is_better else best_column
        total, taken_rows, taken_columns = total + best, taken_rows | 1 << best_row, taken_columns | 1 << best_column
    return total


@compiled
def _hungarian_total(table: Array, which: int, rows: int, columns: int, scratch: Array) -> float:
    """The best total, by Kuhn's method with potentials. Rows and columns count from 1, and column 0 is a dummy."""
    size = max(rows, columns)
    row_potential, column_potential, slack, row_of, way = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for at in range(size + 1):
        row_potential[at] = column_potential[at] = row_of[at] = 0
    for new_row in range(1, size + 1):
        row_of[0], column, visited = new_row, 0, 0
        for at in range(size + 1):
            slack[at] = 1e9
        while row_of[column]:
            visited |= 1 << column
            row, step, following = int(row_of[column]), 1e9, 0
            for at in range(1, size + 1):
                if not (visited >> at) & 1:
                    cost = -table[row - 1, at - 1, which] if row <= rows and at <= columns else 0.0
                    if cost - row_potential[row] - column_potential[at] < slack[at]:
                        slack[at], way[at] = cost - row_potential[row] - column_potential[at], column
                    if slack[at] < step:
                        step, following = slack[at], at
            for at in range(size + 1):
                if (visited >> at) & 1:
                    row_potential[int(row_of[at])] += step
                    column_potential[at] -= step
                else:
                    slack[at] -= step
            column = following
        while column:
            row_of[column] = row_of[int(way[column])]
            column = int(way[column])
    return column_potential[0]
