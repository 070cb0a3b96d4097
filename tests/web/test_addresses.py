"""The guard, called on address strings. Nothing here connects."""

import random
from ipaddress import IPv4Address

import pytest

from pipeline.web.addresses import is_public

NOT_PUBLIC = """127.0.0.1 127.8.9.10 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254 100.64.0.1
    100.100.100.200 192.0.0.192 198.18.0.1 192.0.2.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16 :: ::1 fe80::1
    fe80::1%eth0 fc00::1 fd00:ec2::254 fec0::1 ff02::1 ff0e::1 ::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::127.0.0.1
    ::ffff:0:127.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1 localhost 0x7f.1 2130706433"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "172.32.0.1", "2606:2800:21f::1", "64:ff9b::5db8:d70e"])
def test_a_public_address_passes(address):
    assert is_public(address)


def test_an_ipv4_address_is_judged_alike_in_its_ipv6_forms():
    chance = random.Random(0)
    for address in (IPv4Address(chance.getrandbits(32)) for _ in range(3000)):
        assert is_public(f"::ffff:{address}") == is_public(f"64:ff9b::{address}") == is_public(str(address))
