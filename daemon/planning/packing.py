"""Fit the cars' energy into one cell, so that each runs at a power it accepts and no limit is passed at any instant."""

from collections.abc import Sequence
from typing import NamedTuple

from daemon.planning.timeline import EPSILON

LOST_KWH = 1e-5  # less than this left over is a rounding error


class Job(NamedTuple):
    car: int
    kwh: float
    low_kw: float
    high_kw: float
    weights: Sequence[float]  # by limit
    wish_kw: float
    late: bool  # it runs on into the next cell, and so belongs at the end of this one


class Piece(NamedTuple):
    """Hours from the start of the cell."""

    start: float
    end: float
    kw: float


Packing = dict[int, list[Piece]]  # by car
Pattern = dict[int, float]  # kW by car, all at once


def packed_kwh(pieces: Sequence[Piece]) -> float:
    return sum(piece.kw * (piece.end - piece.start) for piece in pieces)


def holds(packing: Packing, jobs: Sequence[Job]) -> bool:
    return all(packed_kwh(packing.get(job.car, ())) >= job.kwh - LOST_KWH for job in jobs)


def alone(job: Job, hours: float) -> Packing:
    length = min(hours, job.kwh / job.wish_kw)
    return {job.car: [Piece(hours - length, hours, job.wish_kw) if job.late else Piece(0.0, length, job.wish_kw)]}


def pack(jobs: Sequence[Job], hours: float, rooms_kw: Sequence[float]) -> Packing:
    """The calmest arrangement that holds everything; failing that, one that holds much."""
    if holds(packing := _one_by_one(jobs, hours, rooms_kw), jobs):
        return packing
    level = [job._replace(wish_kw=max(job.low_kw, job.kwh / hours)) for job in jobs]
    if holds(packing := _one_by_one(level, hours, rooms_kw), jobs):
        return packing
    return _in_turns(jobs, hours, rooms_kw)


def in_sequence(patterns: Sequence[tuple[float, Pattern]]) -> Packing:
    """Each pattern for its hours, ordered so that few cars switch between one and the next."""
    packing: Packing = {}
    waiting, now, running = sorted(patterns, key=lambda entry: -entry[0]), 0.0, set[int]()
    while waiting:
        switches = [len(running ^ pattern.keys()) if running else 0 for _, pattern in waiting]
        hours, pattern = waiting.pop(switches.index(min(switches)))
        for car, kw in pattern.items():
            packing.setdefault(car, []).append(Piece(now, now + hours, kw))
        now, running = now + hours, set(pattern)
    return packing


def trim(packing: Packing, jobs: Sequence[Job]) -> Packing:
    """Cut an arrangement that holds more than the jobs ask down to them."""
    trimmed: Packing = {}
    for job in jobs:
        left, trimmed[job.car] = job.kwh, []
        for start, end, kw in packing.get(job.car, ()):
            if left > EPSILON:
                trimmed[job.car].append(Piece(start, min(end, start + left / kw), kw))
                left -= kw * (end - start)
    return trimmed


def free_kw(rooms_kw: Sequence[float], weights: Sequence[float], most_kw: float) -> float:
    for room, weight in zip(rooms_kw, weights, strict=True):
        if weight * most_kw > room + 1e-9:
            most_kw = max(0.0, room / weight) if weight else most_kw
    return most_kw


def rooms_after(rooms_kw: Sequence[float], weights: Sequence[float], kw: float) -> list[float]:
    return [room - weight * kw for room, weight in zip(rooms_kw, weights, strict=True)]


def _one_by_one(jobs: Sequence[Job], hours: float, rooms_kw: Sequence[float]) -> Packing:
    """Cars that fill the cell come first. Each other takes what is free, from its own end of the cell."""
    stretches = [(0.0, hours, rooms_kw)]
    packing: Packing = {}
    for job in sorted(jobs, key=lambda job: job.kwh < job.wish_kw * hours - EPSILON):
        left, pieces, after = job.kwh, [], []
        for start, end, rooms in reversed(stretches) if job.late else stretches:
            kw = free_kw(rooms, job.weights, job.wish_kw) if left > EPSILON else 0.0
            if kw < max(job.low_kw - 1e-9, EPSILON):
                after.append((start, end, rooms))
                continue
            if left < kw * (end - start) - EPSILON:
                cut = end - left / kw if job.late else start + left / kw
                after.append((start, cut, rooms) if job.late else (cut, end, rooms))
                start, end = (cut, end) if job.late else (start, cut)
            after.append((start, end, rooms_after(rooms, job.weights, kw)))
            pieces.append(Piece(start, end, kw))
            left -= kw * (end - start)
        stretches, packing[job.car] = sorted(after), sorted(pieces)
    return packing


def _in_turns(jobs: Sequence[Job], hours: float, rooms_kw: Sequence[float]) -> Packing:
    """Keep the supply full, and change over only when a car is done or can wait no longer."""
    left = {job.car: job.kwh for job in jobs}
    packing: Packing = {job.car: [] for job in jobs}
    now = 0.0
    while now < hours - 1e-9 and (waiting := [job for job in jobs if left[job.car] > EPSILON]):
        remaining = step = hours - now
        powers = _powers(waiting, {job.car: left[job.car] / remaining for job in waiting}, rooms_kw)
        for job in waiting:
            kw, slack_kwh = powers.get(job.car, 0.0), job.high_kw * remaining - left[job.car]
            if kw:
                step = min(step, left[job.car] / kw)
            if slack_kwh > EPSILON and kw < job.high_kw:
                step = min(step, slack_kwh / (job.high_kw - kw))
        for car, kw in powers.items():
            packing[car].append(Piece(now, now + step, kw))
            left[car] -= kw * step
        now += step
    return packing


def _powers(jobs: Sequence[Job], mean_kw: dict[int, float], rooms_kw: Sequence[float]) -> dict[int, float]:
    def urgency(job: Job) -> tuple[bool, bool, float]:
        pressed = mean_kw[job.car] >= job.high_kw - 1e-6
        return pressed, mean_kw[job.car] < job.low_kw, mean_kw[job.car] / job.high_kw

    ordered = sorted(jobs, key=urgency, reverse=True)
    wishes = [(job, job.high_kw if urgency(job)[0] else job.low_kw) for job in ordered]
    wishes += [(job, min(job.high_kw, max(job.low_kw, mean_kw[job.car]))) for job in ordered]
    wishes += [(job, job.high_kw) for job in ordered]
    powers: dict[int, float] = {}
    for job, wish_kw in wishes:
        has_kw = powers.get(job.car, 0.0)
        more_kw = free_kw(rooms_kw, job.weights, wish_kw - has_kw)
        if more_kw > 1e-9 and has_kw + more_kw >= job.low_kw - 1e-9:
            powers[job.car] = has_kw + more_kw
            rooms_kw = rooms_after(rooms_kw, job.weights, more_kw)
    return powers
