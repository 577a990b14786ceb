"""The fabric's tools among a room's commands."""

import re


def test_a_learner_measures_a_link_and_reads_its_port(start_server):
    seat = start_server("--fabric", "infiniband").solo(drills=["healthy"], seed=2)
    assert seat.finished_run()["live"]
    assert "State: Active" in seat.command("ibstat", "node1")
    assert "200 Gb/sec (4X HDR)" in seat.command("ibstatus", "node1")
    assert "mlx5_0" in seat.command("ibv_devices", "node0")

    def words_sent():
        return int(re.search(r"PortXmitData:\.+(\d+)", seat.command("perfquery", "node0"))[1])

    before = words_sent()
    assert "BW average[Gb/sec]" in seat.command("ib_write_bw", "node0", target="node1")
    assert words_sent() - before >= 300 * 65536 // 4
    assert "BW average[Gb/sec]" in seat.command("ib_read_bw", "node0", target="node1")


def test_ethernet_nodes_have_none_of_them(start_server):
    seat = start_server("--fabric", "ethernet").solo(drills=["healthy"], seed=2)
    assert seat.finished_run()["live"]
    assert not [tool for tool in seat.incident()["tools"] if tool["name"].startswith("ib")]
    assert seat.status("POST", "/api/incidents/0/command", name="ibstat", node="node0") == 400
