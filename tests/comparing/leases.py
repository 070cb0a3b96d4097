"""A lease and its next version."""

OLD = """# Lease

## 1. Rent

The rent is $1,200 a month. It is due on the first working day.

## 2. Pets

The tenant may keep a cat. Damage is paid for under section 4.

## 3. Keys

The landlord hands over the keys to the front door and the cellar.

## 4. Deposit

The deposit is returned by 1 March 2026. It earns no interest.

## 5. Parking

One parking space belongs to the flat.
"""
NEW = (
    OLD.replace("$1,200", "$1,350")
    .replace("may keep", "may not keep")
    .replace("1 March", "15 April")
    .replace("the cellar", "the &lt;b&gt;attic")
    .replace("## 5. Parking\n\nOne parking space belongs to the flat.", "## 5. Smoking\n\nSmoke outdoors only.")
)
