"""Infer the role of a column from its name."""

import re
from enum import Enum, auto

from .categorical import normalize_cell


class Role(Enum):
    """The purpose of a column. The first four can identify cases, and are tried in this order."""

    CASE = auto()
    SUBJECT = auto()
    """Such as ``question`` or ``image``, which may also be a category or a voter."""
    OTHER_ID = auto()
    ROW_NUMBER = auto()
    VOTER = auto()
    LABEL = auto()
    REFERENCE = auto()
    GROUP = auto()
    METADATA = auto()
    """Not a voter, whatever its values."""
    TOPIC = auto()
    """Such as ``text`` or ``category``: a voter only if it has the labels of the other voters."""
    UNKNOWN = auto()
    ASSIGNED = auto()
    """Already in use: an option names it, or it contains coordinates, for example."""


CASE_ROLES = (Role.CASE, Role.SUBJECT, Role.OTHER_ID, Role.ROW_NUMBER)
TRUTH = "truth"

_SUBJECT_NAMES = """task item question image img sample example instance problem document doc file
    filename filepath imagename imagepath imageurl subject unit object record pair query name"""
_VOTER_NAMES = """voter worker annotator rater labeler labeller coder judge model user reader
    observer reviewer grader assessor expert performer contributor participant classifier detector
    tracker method system algorithm llm turker"""
_EXPLICIT_REFERENCE_NAMES = """truth gold groundtruth goldstandard ytrue truelabel truelabels
    trueclass trueanswer goldlabel goldlabels goldclass goldanswer goldanswers goldenlabel gtlabel
    gtlabels gtanswer truthlabel correctanswer correctlabel expectedanswer expectedlabel
    groundtruthlabel answerkey referencelabel referenceanswer actuallabel actualclass labeltrue"""
_ID_SUFFIXES = ("id", "idx", "index", "no", "number")
_NAMES_BY_ROLE = {
    Role.CASE: "case caseid id uid uuid guid qid hitid "
    + " ".join(name + suffix for name in _SUBJECT_NAMES.split() for suffix in _ID_SUFFIXES),
    Role.SUBJECT: _SUBJECT_NAMES,
    Role.ROW_NUMBER: "index idx row rowid rownumber rownum nr num no level0 unnamed0 unnamed01",
    Role.VOTER: "completedby "
    + " ".join(f"{name} {name}id {name}name" for name in _VOTER_NAMES.split()),
    Role.LABEL: """label answer prediction pred predicted ypred yhat predlabel predclass
        predictedlabel predictedclass modelanswer vote rating annotation judgment judgement
        decision choice verdict winner labelid classid categoryid classindex classidx labelidx
        preference filteredresps""",
    Role.REFERENCE: _EXPLICIT_REFERENCE_NAMES
    + " gt golden true ytest target reference actual expected solution",
    Role.GROUP: "group",
    Role.METADATA: """fold foldid foldno foldnum foldnumber kfold cvfold split istest istrain
        isvalid isval nvotes numvotes usage seed batch weight sampleweight age sex
        gender site difficulty correct iscorrect agreement majority majorityvote consensus frame
        createdat updatedat epoch tolerance diameter""",
    Role.TOPIC: """text sentence prompt input context title description url path source dataset
        category topic domain language type status patient video scan landmark keypoint filter""",
}
_ROLE_BY_NAME = {name: role for role, names in _NAMES_BY_ROLE.items() for name in names.split()}
_PERSON_WORDS = ("voter", "worker", "annotator", "rater")
_INPUT_PREFIXES = ("input", "data", "doc", "meta", "metadata")  # but gpt4.reference is a judge
_VOTE_METADATA = re.compile(
    r"notes?|remarks?|comments?|feedback|confidence|conf|probs?|proba|probability|logprobs?|time"
    r"|timestamp|date|duration|seconds|latency|explanation|rationale|reason"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_A-Za-z]+")
_AXIS_SEPARATOR = re.compile(r"[-_ .](?=[xyz]$)")
_PATH_SEPARATOR = re.compile(r"[.:]")


def normalize_name(name: object) -> str:
    """Return the key under which ``name`` is looked up.

    >>> normalize_name(" Bob X"), normalize_name("bob.x")
    ('bob_x', 'bob_x')
    """
    return _AXIS_SEPARATOR.sub("_", normalize_cell(name).casefold())


def split_words(name: str) -> list[str]:
    """Split ``name`` into lower-case words, in any naming convention.

    >>> [split_words(name) for name in ("WorkerId", "HITId", "z (mm)", "x2")]
    [['worker', 'id'], ['hit', 'id'], ['z', 'mm'], ['x', '2']]
    """
    return [word.casefold() for word in _WORD.findall(name)]


def to_alphanumeric(name: str) -> str:
    """Return the letters and digits of ``name``, in lower case."""
    return "".join(filter(str.isalnum, name.casefold()))


def infer_role(name: str) -> Role:
    """Return the role that ``name`` suggests. The last component of a nested field decides.

    >>> [infer_role(n).name for n in ("Worker ID", "Input.gold", "PassengerId", "a_time", "a")]
    ['VOTER', 'REFERENCE', 'OTHER_ID', 'METADATA', 'UNKNOWN']
    """
    *parents, leaf = _PATH_SEPARATOR.split(name)
    role = _ROLE_BY_NAME.get(to_alphanumeric(name))
    if role is None and parents and not any(map(str.isdigit, parents)):
        role = _infer_nested_role(parents[-1], leaf)
    if role is not None:
        return role
    words = split_words(name) or [""]
    if _VOTE_METADATA.fullmatch(words[-1]) or words[-1] in ("fold", "index", "idx"):
        return Role.METADATA
    if words[-1] in ("id", "ids"):
        return Role.VOTER if len(words) > 1 and words[-2] in _PERSON_WORDS else Role.OTHER_ID
    match split_words(leaf) if parents else words:
        case ["true", _]:
            return Role.REFERENCE
        case [prefix, "truth" | "true" | "gold"] if prefix not in ("is", "has"):
            return Role.REFERENCE
    return Role.SUBJECT if words[-1] == "filename" else Role.UNKNOWN


def _infer_nested_role(parent: str, leaf: str) -> Role | None:
    role = _ROLE_BY_NAME.get(to_alphanumeric(leaf))
    if role is Role.CASE:  # such as worker.id
        return Role.OTHER_ID
    is_ambiguous = role is Role.REFERENCE and not is_explicit_reference(leaf)
    return None if is_ambiguous and to_alphanumeric(parent) not in _INPUT_PREFIXES else role


def may_be_reference(name: str) -> bool:
    """Return whether ``name`` denotes the reference in some files and a vote in others."""
    parent, _, leaf = name.rpartition(".")
    stem = leaf if to_alphanumeric(parent) in _INPUT_PREFIXES else name
    return to_alphanumeric(stem) in ("label", "labels", "answer", "class", "category", "y")


def is_vote_metadata(name: str) -> bool:
    """Return whether the column ``name`` describes a vote, as a confidence or a comment does."""
    return bool(_VOTE_METADATA.fullmatch("".join(split_words(name)[-1:])))


def is_explicit_reference(name: str) -> bool:
    """Return whether ``name`` can only be the reference: true of ``gold``, not of ``target``."""
    forms = {to_alphanumeric(name), to_alphanumeric(_PATH_SEPARATOR.split(name)[-1])}
    return not forms.isdisjoint(_EXPLICIT_REFERENCE_NAMES.split())


def is_reference_voter(name: str) -> bool:
    """Return whether the voter or file ``name`` is the reference. GT may be a rater's initials."""
    return _ROLE_BY_NAME.get(to_alphanumeric(name)) is Role.REFERENCE and name != "GT"


def is_explicit_voter(name: str) -> bool:
    """Return whether ``name`` can only be a column of voter ids; ``model`` may be one voter."""
    key = to_alphanumeric(name)
    is_id = key.endswith(("id", "ids"))
    return key in ("voter", "worker") or (is_id and infer_role(name) is Role.VOTER)
