"""What the engine writes as a run goes on, and reads back to resume it."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence

from auditkit.core.records import ItemRecord
from auditkit.core.types import Answer, Ask, Outcome, Reply, Survey
from auditkit.store.database import Store

ITEM = "run = ? AND position = ?"


class Journal:
    """Each write is one transaction, committed before it returns."""

    def __init__(self, store: Store, run: str) -> None:
        self._store, self._run = store, run

    def items(self, items: Iterable[ItemRecord]) -> None:
        self._write("REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", items)

    def survey(self, position: int, survey: Survey) -> None:
        with self._store.writing():
            self._write(
                "INSERT INTO probes VALUES (?, ?, ?, ?, NULL) ON CONFLICT DO UPDATE SET ms_ssim = excluded.ms_ssim",
                ((position, *measured) for measured in survey.similarity.items()),
            )
            picks = ((position, *cell, slot) for cell, slot in survey.picks.items())
            self._write("REPLACE INTO picks VALUES (?, ?, ?, ?, ?)", picks)

    def hashes(self, position: int, hashes: Mapping[int, str]) -> None:
        self._write(
            "INSERT INTO probes VALUES (?, ?, ?, NULL, ?) ON CONFLICT DO UPDATE SET hash = excluded.hash",
            ((position, *rendered) for rendered in hashes.items()),
        )

    def calls(self, provider: int, positions: Sequence[int], price: float) -> None:
        self._write(
            "INSERT INTO calls VALUES (?, ?, ?, 1, ?) "
            "ON CONFLICT DO UPDATE SET queries = queries + 1, cost = cost + excluded.cost",
            ((position, provider, price) for position in positions),
        )

    def answers(self, position: int, asks: Iterable[Ask], answer: Answer) -> None:
        reply = answer.reply
        said = (reply.model, json.dumps(reply.scores), json.dumps(reply.flags)) if reply else (None, None, None)
        values = (int(answer.outcome), answer.score, answer.category, *said, answer.reason, int(time.time()))
        self._write(f"REPLACE INTO answers VALUES ({', '.join('?' * 13)})", ((position, *ask, *values) for ask in asks))

    def forget(self, position: int, asks: Iterable[Ask]) -> None:
        statement = f"DELETE FROM answers WHERE {ITEM} AND provider = ? AND slot = ? AND repeat = ?"
        self._write(statement, ((position, *ask) for ask in asks))

    def forget_errors(self) -> None:
        self._write("DELETE FROM answers WHERE run = ? AND outcome = ?", [(int(Outcome.ERROR),)])

    def finished(self, position: int, provider: int, is_finished: bool) -> None:
        statement = (
            "REPLACE INTO finished VALUES (?, ?, ?)"
            if is_finished
            else f"DELETE FROM finished WHERE {ITEM} AND provider = ?"
        )
        self._write(statement, [(position, provider)])

    def copy(self, source: int, target: int) -> None:
        """Give an item the answers of another with the same pixels."""
        with self._store.writing() as db:
            for table in "probes", "picks", "answers":
                for _, _, *rest in db.execute(f"SELECT * FROM {table} WHERE {ITEM}", (self._run, source)).fetchall():
                    self._write(f"INSERT OR IGNORE INTO {table} VALUES (?, ?{', ?' * len(rest)})", [(target, *rest)])

    def known_answers(self, position: int) -> dict[Ask, Answer]:
        """The replies so far. Failures without one are left out, so that they are asked again."""
        return {ask: answer for ask, answer in self.all_answers(position).items() if answer.reply}

    def all_answers(self, position: int) -> dict[Ask, Answer]:
        with self._store.decoding():
            rows = self._store.rows(
                "SELECT provider, slot, repeat, outcome, score, category, model, scores, flags, reason "
                f"FROM answers WHERE {ITEM}",
                *(self._run, position),
            )
            return {
                Ask(*ask): Answer(
                    Outcome(outcome),
                    score,
                    category,
                    scores and Reply(json.loads(scores), json.loads(flags), model),
                    reason,
                )
                for *ask, outcome, score, category, model, scores, flags, reason in rows
            }

    def known_hashes(self, position: int) -> dict[int, str]:
        return dict(
            self._store.rows(f"SELECT slot, hash FROM probes WHERE {ITEM} AND hash NOT NULL", self._run, position)
        )

    def known_picks(self, position: int) -> list[int | None] | None:
        rows = self._store.rows(f"SELECT slot FROM picks WHERE {ITEM}", self._run, position)
        return [slot for (slot,) in rows] or None

    def _write(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._store.writing() as db:
            db.executemany(statement, ((self._run, *row) for row in rows))
