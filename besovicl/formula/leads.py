"""The words that lead into a remark, by what they make of it."""

import re

CONSTRAINT = re.compile(r"(?i)\b(?:subject to|such that|s\.t|(?:chosen|enough|picked|selected) so that)")
CONDITION = re.compile(r"(?i)\b(?:for|forall|if|when|whenever|provided|where|with|assuming|given|as long as)\b")
PREMISE = re.compile(r"(?i)\b(?:under|since|because|as|using|assume|suppose|regime|while|but|over)\b")
CHOOSING = re.compile(r"(?i)\b(?:choose|choosing|take|taking|set|setting|let|letting|pick|picking)\b")
QUANTIFIER = re.compile(r"(?i)\b(?:all|any|every|each|forall|uniformly|arbitrary|simultaneously|whatever|regardless)\b")
PROVISO = re.compile(r"(?i)\b(?:if|when|whenever|provided|as long as|so long as)\b")
INTEGER = re.compile(r"(?i)\b(?:integers?|natural numbers?|whole numbers?)\b")
CONSEQUENCE = re.compile(r"(?i)\b(?:implies|so(?! long)|then|thus|hence|therefore|gives|yields)\b")
COMPARISON = re.compile(
    r"(?i)\b(?:least|most|than|between|above|below|bounded|order|proportional|equal|exceed|up to|from|multiple|in\b)"
)
VALUE = re.compile(r"(?i)\b(?:is|be|being|to|like|as|equals?|(?:grow|scal|decay|behav|depend)\w*)\b")
INDEPENDENCE = re.compile(r"(?i)\b(?:independent|not|free of|regardless)\b")
DENIAL = re.compile(r"(?i)(?:(?:is|are|does|do) )?(?:not|fails?|violated|false)\b")
EXISTENCE = re.compile(r"(?i)\b(?:some|exists?|suitabl[ey]|appropriate(?:ly)?|fixed)\b")
FAR_ENOUGH = re.compile(r"(?i)\b(?:sufficiently|enough|small|large)\b")
FIXED = re.compile(r"(?i)\b(?:fixed|constant)$")
APPOSITION = re.compile(r"(?i)\b(?:where|with)\b")
VARIATION = re.compile(
    r"(?i)\b(?:grow|increas|decreas|diverg|decay|shrink|vanish|scal(?:es|ing)|unbounded|(?:tend|go)\w* to"
    r"|linear|quadratic|polynomial|(?:poly-?)?logarithmic|exponential|proportional"
    r"|depend\w* on (?:the )?(?:sample|horizon|time|bandwidth|step|number))"
)
BOUNDEDNESS = re.compile(r"(?i)\b(?:bounded|at (?:least|most)|of constant order|(?:fixed|constant|arbitrary)$)\b")
EITHER_SIGN = re.compile(r"(?i)(?<!positive )(?<!negative )(?<![-\w])(?:reals?|negative|signed|sign|non-?zero)\b")
UNIVERSAL = re.compile(r"(?i)\b(?:universal|absolute|numerical|numeric)\b")
