"""Does the rate that a paper claims follow from its bound?"""

import besovicl as bi
from besovicl.rates import format_rate

bound = r"R \lesssim N^{-2s} + \frac{N \log N}{n}"
result = bi.optimize_rate(bound, tune=["N"])
print("best:", format_rate(result.rate), "at N =", format_rate(result.choice["N"]))
print("certificate verifies:", result.certificate.verify())

for claim in ("n^(-2*s/(2*s+1))", "n^(-2*s/(2*s+1)) * log(n)", "(log(n)/n)^(2*s/(2*s+1))"):
    print(f"{claim}: {bi.check_claim(bound, claim=claim, tune=['N']).verdict}")
