"""Starts stock Python programs without each of them importing PyTorch, which takes seconds.

server.py imports it once, and forks for each program that start.py asks for. A forked process is
given what exec would have given it, and enters its node. torchrun's workers are forked too, by
workers.py. Nothing here prints a line of its own into a job's log.
"""
