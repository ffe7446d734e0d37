"""Check binaries against what they claim to be.

files, variant, job_file    The ways in: files that the user names, a build's output, a custom job's file
labels, claim               What a name or an option says that a binary is
archives, packages, reader  Reading archives, and each binary in them into a `Library`
scan                        The CPU features that a binary's instructions need
shipment                    The libraries that ship together, which is what a rule gets
rules                       One module for each kind of finding
run                         `Audit`, which ties reading to the rules and keeps the findings
release, against            The comparison with an earlier release
"""
