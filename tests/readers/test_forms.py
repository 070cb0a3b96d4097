"""A box says whether it is ticked, and a field gives its value beside its label."""

import openpyxl
import pytest

from tests.readers.files import field, hangul, odf, run, sample, saved, texts, unzipped, word, zipped

FORM = ["☐ The rent has been paid.", "Meal: ☒ Soup ☐ Salad", "Room: Elm", "Phone: (not filled in)"]


def filled(unticked, ticked, room, phone, text=str, paragraph="<p>{}</p>"):
    lines = [unticked + text(" The rent has been paid."), text("Meal: ") + ticked + text(" Soup ") + unticked]
    lines = [lines[0], lines[1] + text(" Salad"), text("Room: ") + room, text("Phone: ") + phone]
    return "".join(map(paragraph.format, lines))


def old_word():
    def control(settings):
        return field("FORM", data=f"<ffData>{settings}</ffData>")

    return word(
        filled(
            control('<checkBox><default w:val="1"/><checked w:val="0"/></checkBox>'),
            control('<checkBox><default w:val="0"/><checked/></checkBox>'),
            control('<ddList><result w:val="1"/><listEntry w:val="Oak"/><listEntry w:val="Elm"/></ddList>'),
            field("FORMTEXT", run("\u2002" * 5), "<ffData><textInput/></ffData>"),
            run,
        )
    )


def new_word():
    def control(settings, content):
        return f"<sdt><sdtPr>{settings}</sdtPr><sdtContent>{content}</sdtContent></sdt>"

    prompt = '<r><rPr><rStyle w:val="PlaceholderText"/></rPr><t>Click here.</t></r>'
    return word(
        filled(
            control('<checkbox><checked w:val="0"/></checkbox>', run("o")),
            control('<checkbox><checked w:val="1"/></checkbox>', run("x")),
            control("<dropDownList/>", run("Elm")),
            control("<showingPlcHdr/>", prompt),
            lambda label: control("<showingPlcHdr/>", run(label)),  # as templates set their labels
        )
    )


def rich_text():
    def control(kind, settings):
        return rf"{{\field{{\*\fldinst{{ {kind} }}{{\*\formfield{{{settings}}}}}}}{{\fldrslt }}}}"

    form = filled(
        control("FORMCHECKBOX", r"\fftype1\ffres25\ffdefres0"),
        control("FORMCHECKBOX", r"\fftype1\ffres1\ffdefres0"),
        control("FORMDROPDOWN", r"\fftype2\ffres1{\*\ffl Oak}{\*\ffl Elm}"),
        control("FORMDROPDOWN", r"\fftype2\ffres0"),
        paragraph="{}\\par ",
    )
    return rf"{{\rtf1 {form}}}"


def open_document():
    controls = '<checkbox o:id="no"/><radio o:id="yes" o:current-selected="true"/>'
    controls += (
        '<listbox o:id="room"><option o:label="Oak"/><option o:label="Elm" o:current-selected="true"/></listbox>'
    )
    shown = (f'<control o:control="{name}"/>' for name in ("no", "yes", "room"))
    return odf("text", f"<forms><form>{controls}</form></forms>" + filled(*shown, "<placeholder>Number</placeholder>"))


def open_document_from_word():
    def control(kind, *settings):
        listed = "".join(f'<param o:name="{name}" o:value="{value}"/>' for name, value in settings)
        return f'<fieldmark o:type="field.{kind}">{listed}</fieldmark>'

    rooms = [("Dropdown_ListEntry", "Oak"), ("Dropdown_ListEntry", "Elm")]
    form = filled(
        control("FORMCHECKBOX"),
        control("FORMCHECKBOX", ("Checkbox_Checked", "true")),
        control("FORMDROPDOWN", *rooms, ("Dropdown_Selected", 1)),
        control("FORMDROPDOWN", *rooms),
    )
    return odf("text", form)


def in_hangul():
    prompt = '<parameters><stringParam name="Direction">입력</stringParam></parameters>'
    phone = f'<ctrl><fieldBegin id="1" type="CLICK_HERE" dirty="0">{prompt}</fieldBegin></ctrl><t>입력</t>'
    form = filled(
        '<checkBtn value="UNCHECKED"/>',
        '<radioBtn value="CHECKED"/>',
        "<edit><text>Elm</text></edit>",
        f'{phone}<ctrl><fieldEnd beginIDRef="1"/></ctrl>',
        "<t>{}</t>".format,
        "<p><run>{}</run></p>",
    )
    return hangul(form)


def web_page():
    room = '<select><option>Oak<option selected>Elm</select><input type="hidden" value="token">'
    return filled('<input type="checkbox">', '<input type="radio" checked>', room, '<input placeholder="Number">')


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        *(("docx", old_word), ("docx", new_word), ("rtf", rich_text), ("hwpx", in_hangul), ("html", web_page)),
        *(("odt", open_document), ("odt", open_document_from_word)),
    ],
)
def test_a_form_reads_the_same_in_every_format(read, kind, make):
    assert texts(read(f"form.{kind}", make())) == FORM


def test_a_binary_word_file_gives_its_boxes_and_choices(read):
    assert texts(read("form.doc", sample("form.doc")))[4:7] == FORM[:3]


def test_a_box_whose_state_was_not_saved_is_not_called_unticked(read):
    found = read("a.rtf", r"{\rtf1 {\field{\*\fldinst { FORMCHECKBOX }}{\fldrslt {}}} It is paid.\par}")
    assert found.text == "(a box, ticked or not) It is paid."


def test_a_task_list_has_boxes(read):
    expected = ["☐ Pay the rent", "☒ Sign"]
    assert texts(read("a.md", "- [ ] Pay the rent\n- [x] Sign")) == expected
    assert texts(read("a.html", "<ul><li><input type=checkbox> Pay the rent<li><input type=checkbox checked>Sign")) == (
        expected
    )


def test_a_row_with_a_box_is_no_header(read):
    found = read("a.html", "<table><tr><td><input type=checkbox><td>Rent paid<tr><td>☒<td>Keys returned</table>")
    assert texts(found) == ["☐ | Rent paid", "☒ | Keys returned"]


def test_a_sheets_boxes_go_to_the_cells_that_they_lie_over(read):
    book = openpyxl.Workbook()
    for row in (["Tenant", "Rent"], ["Alder"], ["Birch"]):
        book.active.append(row)
    shapes = "".join(
        f'<shape><textbox><div>paid</div></textbox><ClientData ObjectType="Checkbox"><Anchor>{anchor}</Anchor>'
        f"{state}</ClientData></shape>"
        for anchor, state in (("1, 4, 0, 18, 2, 0, 2, 1", ""), ("1, 4, 2, 0, 2, 0, 3, 2", "<Checked>1</Checked>"))
    )
    parts = unzipped(saved(book)) | {
        "xl/boxes.vml": f"<xml>{shapes}</xml>",
        "xl/worksheets/_rels/sheet1.xml.rels": '<a><b Id="a" Type="x/vmlDrawing" Target="../boxes.vml"/></a>',
    }
    assert texts(read("a.xlsx", zipped(parts))) == ["Tenant: Alder | Rent: ☐ paid", "Tenant: Birch | Rent: ☒ paid"]


def test_controls_that_cannot_be_read_are_named(read):
    found = read("a.docx", word(f"<p>{run('It is paid.')}</p>", {"control": ""}))
    assert found.warnings == ["Left out: whether boxes are ticked, and what other form controls hold."]
