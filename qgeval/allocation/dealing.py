"""Dividing a study's questions into workloads of near-equal length."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from random import Random

# Rounds are reshuffled within groups of this many workloads. Raters then overlap with several
# others, and the first few already give a figure for agreement.
_GROUP = 3
# Whole passages are kept unless the shortest workload falls under this share of the longest.
_EVEN_ENOUGH = 0.75


@dataclass(frozen=True, slots=True)
class Card:
    """What dealing needs to know of a question."""

    id: int
    document: str
    passage: str
    input: int
    # The length of the passage.
    characters: int = 0
    # Those that asked this question.
    systems: frozenset[int] = frozenset()


Block = list[Card]
Hand = list[Block]
# Each workload's round and questions, in the order in which to hand them out.
Workloads = list[tuple[int, list[int]]]


def deal(
    cards: Sequence[Card], *, rounds: range, cap: int, by_document: bool, rng: Random
) -> Workloads:
    """Every question is in exactly one workload of each round."""
    hands = _hands(cards, cap, by_document, rng)
    workloads = []
    for start in range(0, len(hands), _GROUP):
        group = hands[start : start + _GROUP]
        for number in rounds:
            again = _spread([block for hand in group for block in hand], len(group), rng)
            lengths, before = _lengths(again), _lengths(group)
            as_even = max(lengths) <= cap and min(lengths) >= 0.9 * min(before)
            for hand in again if as_even and not by_document else group:
                workloads.append((number, _ids(hand)))
    return workloads


def deal_overlapping(
    cards: Sequence[Card], *, share: float, extra: int, cap: int, by_document: bool, rng: Random
) -> Workloads:
    """A first round in which `share` of the questions are in `extra` more workloads.

    Each workload passes some of its questions on to the next ones, in a ring. So every rater is
    linked to every other through shared questions, and all workloads grow alike.
    """

    def passed_on(length: int) -> int:
        return max(1, round(share * length))

    if by_document:
        hands = _hands(cards, cap, by_document, rng)
        times = [1 + extra * (at < passed_on(len(hands))) for at in range(len(hands))]
        return [(1, _ids(hand)) for hand, n in zip(hands, times, strict=True) for _ in range(n)]
    if len(cards) <= extra:
        return [(1, _ids([list(cards)]))] * (1 + extra)
    own = next(length for length in range(cap, 0, -1) if length + extra * passed_on(length) <= cap)
    # The ring must be longer than a question's way along it.
    hands = _hands(cards, min(own, len(cards) // (1 + extra)), by_document, rng)
    passed = [_some_of(hand, passed_on(sum(map(len, hand))), rng) for hand in hands]
    return [
        (1, _ids([*hand, *(passed[at - back] for back in range(1, extra + 1))]))
        for at, hand in enumerate(hands)
    ]


def _some_of(hand: Hand, count: int, rng: Random) -> Block:
    """From as few passages as will do, each drawn in proportion to its questions."""
    blocks = sorted(hand, key=lambda block: rng.expovariate(len(block)))
    chosen: Block = []
    for block in blocks:
        if len(chosen) >= count:
            break
        inputs = grouped(rng.sample(block, len(block)), lambda card: card.input)
        chosen += [card for one in inputs for card in one]
    return chosen[:count]


def _ids(hand: Hand) -> list[int]:
    return [card.id for block in hand for card in block]


def _hands(cards: Sequence[Card], cap: int, by_document: bool, rng: Random) -> list[Hand]:
    if by_document:
        hands = [[block] for block in grouped(cards, lambda card: card.document)]
    else:
        hands = _first_round(cards, cap, rng)
    rng.shuffle(hands)
    return hands


def _first_round(cards: Sequence[Card], cap: int, rng: Random) -> list[Hand]:
    passages = grouped(cards, lambda card: card.passage)
    whole = _pack([block for passage in passages for block in _split(passage, cap, rng)], cap, rng)
    if _evenness(whole) >= _EVEN_ENOUGH:
        return whole
    inputs = grouped(cards, lambda card: (card.passage, card.input))
    finer = _pack([block for one in inputs for block in _split(one, cap, rng)], cap, rng)
    return max(whole, finer, key=_evenness)


def _split(block: Block, cap: int, rng: Random) -> list[Block]:
    """Even parts within the cap. The systems' questions for one input part last."""
    if len(block) <= cap:
        return [block]
    inputs = grouped(block, lambda card: card.input)
    if len(inputs) == 1:
        shuffled, parts = rng.sample(block, len(block)), ceil(len(block) / cap)
        return [shuffled[part::parts] for part in range(parts)]
    pieces = [piece for one in inputs for piece in _split(one, cap, rng)]
    return [[card for piece in hand for card in piece] for hand in _pack(pieces, cap, rng)]


def _pack(blocks: list[Block], cap: int, rng: Random) -> list[Hand]:
    """Few hands, none longer than the cap."""
    count = ceil(sum(map(len, blocks)) / cap)
    while max(_lengths(hands := _spread(blocks, count, rng))) > cap:
        count = min(len(blocks), count + 1 + count // 20)
    return hands


def _spread(blocks: list[Block], count: int, rng: Random) -> list[Hand]:
    """Longest block first, each to the shortest hand."""
    hands: list[Hand] = [[] for _ in range(count)]
    shortest = [(0, rng.random(), hand) for hand in range(count)]
    heapq.heapify(shortest)
    for block in sorted(rng.sample(blocks, len(blocks)), key=len, reverse=True):
        length, _, hand = shortest[0]
        hands[hand].append(block)
        heapq.heapreplace(shortest, (length + len(block), rng.random(), hand))
    return hands


def grouped(cards: Iterable[Card], key: Callable[[Card], Hashable]) -> list[Block]:
    groups = defaultdict(list)
    for card in cards:
        groups[key(card)].append(card)
    return list(groups.values())


def _lengths(hands: list[Hand]) -> list[int]:
    return [sum(map(len, hand)) for hand in hands]


def _evenness(hands: list[Hand]) -> float:
    return min(_lengths(hands)) / max(_lengths(hands))
