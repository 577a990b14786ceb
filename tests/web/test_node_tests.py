"""An operator's tests among a room's commands."""

import re


def test_a_learner_finds_the_slow_pair_and_the_bad_gpu(start_server):
    seat = start_server().solo(drills=["pcie-degraded"], seed=1)
    assert seat.finished_run()["live"]
    nodes = ("node0", "node1")

    def bandwidth(node, target):
        output = seat.command("all_reduce_perf", node, target=target)
        assert "Out of bounds values : 0 OK" in output, output
        return float(re.search(r"Avg bus bandwidth +: (\S+)", output)[1])

    assert bandwidth("node1", "node0") < 5
    assert bandwidth("node0", "node0") > 100
    assert not [node for node in nodes if "Fail" in seat.command("dcgmi-short", node)]
    assert len([node for node in nodes if "PCI link" in seat.command("dcgmi-long", node)]) == 1
