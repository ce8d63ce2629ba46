from .errors import InputError as InputError
from .rates import check_claim as check_claim
from .rates import optimize_rate as optimize_rate
from .results import Check as Check
from .results import Estimate as Estimate
from .results import Evidence as Evidence
from .results import Status as Status
from .theorems import icl_rate as icl_rate

__version__: str
