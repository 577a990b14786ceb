"""A room whose jobs run under Slurm."""


def test_the_servers_scheduler_reaches_its_jobs(start_server):
    seat = start_server("--scheduler", "slurm").solo(drills=["rank-segfault"], seed=1)
    assert seat.finished_run()["live"]
    assert seat.cite("Segmentation fault")
    assert "FAILED" in seat.command("sacct", "node1")
