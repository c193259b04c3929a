"""For a property of the form "it opens whole, or it is refused"."""

from hypothesis import given, settings


def some_open_and_some_are_refused(inputs, opens, examples=150):
    """`opens` checks one input, and returns whether it opened. A reader that refused
    everything would pass such a check, so both outcomes must be seen.
    """
    outcomes = []

    @settings(max_examples=examples)
    @given(inputs)
    def check(each):
        outcomes.append(opens(each))

    check()
    assert min(outcomes.count(True), outcomes.count(False)) >= 5
