"""Retries and fallback under one wall-clock deadline, for any call to a model.

Calls are coroutines because only those can be cancelled. A socket's time-out bounds each read, which a dripping reply
outlasts, and a thread that is given up on keeps its connection open.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_exponential_jitter

from supplier_agent.model.event_loop import wait_for
from supplier_agent.model.faults import ModelError, failed_call, timed_out

ATTEMPTS = 3
_SHARE = 2 / 3  # Of the deadline, for one attempt or one model, so that a hang leaves time to try something else.
_back_off = wait_exponential_jitter(0.25, jitter=0.25)
_log = logging.getLogger(__name__)

T = TypeVar("T")
Call = Callable[[str], Awaitable[T]]  # Is given the model's name.


def first_answer(call: Call[T], models: Sequence[str], seconds: float) -> T:
    """Ask each model in turn. If none answers in `seconds`, raise the first one's fault: that is the one to mend."""
    end = time.monotonic() + seconds
    faults: list[ModelError] = []
    for number, model in enumerate(models, 1):
        kept = 0 if number == len(models) else (end - time.monotonic()) * (1 - _SHARE)
        try:
            return _retried(call, model, end - kept, seconds * _SHARE)
        except ModelError as fault:
            _log.warning("%s gave no answer: %s %s", model, fault, fault.remedy)
            faults.append(fault)
    raise faults[0]


def _retried(call: Call[T], model: str, end: float, longest: float) -> T:
    def too_late(state: RetryCallState) -> bool:
        return time.monotonic() + state.upcoming_sleep >= end

    retrying = Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, ModelError) and error.may_pass),
        wait=_pause,
        stop=lambda state: stop_after_attempt(ATTEMPTS)(state) or too_late(state),
        reraise=True,
    )
    return retrying(lambda: wait_for(_attempt(call, model, min(longest, end - time.monotonic()))))


def _pause(state: RetryCallState) -> float:
    fault = state.outcome.exception() if state.outcome else None
    return max(_back_off(state), fault.retry_after if isinstance(fault, ModelError) else 0)


async def _attempt(call: Call[T], model: str, seconds: float) -> T:
    try:
        async with asyncio.timeout(seconds):
            return await call(model)
    except ModelError:
        raise
    except Exception as error:
        # Not chained: a logged traceback would show Google's message, which can quote the request.
        raise (timed_out() if isinstance(error, TimeoutError) else failed_call(error)) from None
