"""Compute how one more voter changes an ensemble's accuracy, from accuracies or a vote file.

exactvote extend 0.6 0.7 0.8 --newcomer 0.9
exactvote extend 0.6 0.7 0.8 --newcomer 0.9 --rule 0,1/4,1,1 --extended 0,1/8,3/4,1,1
exactvote extend labels.csv --newcomer 0.9

A named rule also applies to the n + 1 voters. If the profile is a list of values or is measured
from votes, the profile for n + 1 voters is estimated unless --extended gives it.
"""

import re
from argparse import ArgumentParser, Namespace
from typing import Any

from ..errors import InputError, LimitError
from ..extremal.extend import extend
from ..model.joint import Joint
from ..model.profile import Profile, ProfileRange
from .arguments import (
    add_exact_option,
    add_rule_option,
    expand_file_arguments,
    print_result,
    read_profile,
)
from .vote_arguments import add_point_options, add_vote_options, load_votes_and_rule
lazy from ..data.analysis.measurement import describe_input, measure

_ACCURACY_PATTERN = re.compile(r"@.*|[-+]?\.?\d[-+\d.,/%eE\s]*")


def add_arguments(parser: ArgumentParser) -> None:
    """Add the arguments of ``exactvote extend`` to ``parser``."""
    add = parser.add_argument
    add("present", nargs="*", metavar="ACCURACY|FILE", help="accuracies, @FILE or vote files")
    add("--newcomer", required=True, metavar="ACCURACY", help="the new voter's accuracy")
    add_rule_option(parser, default=None)
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--extended", metavar="RULE", help="the rule for n + 1 voters")
    group.add_argument("--estimate", action="store_true", help="estimate it even for a named rule")
    add_exact_option(parser)
    _add_file_options(parser)


def _add_file_options(parser: ArgumentParser) -> None:
    add_point_options(parser)
    add_vote_options(parser)


def run_command(args: Namespace) -> None:
    """Print the effect of adding the newcomer to the ensemble that ``args`` describes."""
    if not args.present:
        raise InputError("at least one accuracy or a vote file is required")
    profile: Profile | ProfileRange
    voters: Joint | list[str]
    source_info: dict[str, Any] = {}
    if _ACCURACY_PATTERN.fullmatch(args.present[0]):
        _reject_file_options(args)
        voters = expand_file_arguments(args.present)
        rule = args.rule or "majority"
        profile = read_profile(rule, len(voters))
    else:
        votes, rule_options = load_votes_and_rule(args, args.present)
        measurement = measure(votes, **rule_options)
        source_info = describe_input(votes, measurement.warnings)
        voters = measurement.joint
        rule = args.rule
        profile = read_profile(rule, voters.n) if rule else measurement.profile
    extended = _read_extended_profile(args, rule, profile.n + 1)
    result = extend(profile, voters, args.newcomer, extended)
    if args.json:
        print_result(args, "", result.to_dict() | source_info)
    else:
        print_result(args, result.format_report(args.exact), {})


def _reject_file_options(args: Namespace) -> None:
    parser = ArgumentParser()
    _add_file_options(parser)
    for option, default in vars(parser.parse_args([])).items():
        if getattr(args, option) != default:
            raise InputError(f"--{option.replace('_', '-')} requires a vote file, got accuracies")


def _read_extended_profile(args: Namespace, rule: str | None, n: int) -> Profile | None:
    """Return the profile for the ``n`` voters including the newcomer, or None to estimate it."""
    if args.extended:
        try:
            return read_profile(args.extended, n)
        except InputError as error:
            raise type(error)(f"--extended: {error}") from None
    if not rule or args.estimate:
        return None
    try:
        return read_profile(rule, n)
    except LimitError:
        raise
    except InputError:  # the rule was valid for n - 1 voters, so it is a list of values
        return None
