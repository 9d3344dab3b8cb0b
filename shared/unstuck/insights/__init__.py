"""What many conversations say of the catalog. It is for operators, and no judge ever sees it.

collecting  reads the logs, and keeps what each one showed
usage       how often each skill was shown, taken and said to help
unmet       what people asked in one conversation that nothing took
gaps        those requests, grouped by meaning
drafts      a gap as a draft skill, or as test cases
"""
