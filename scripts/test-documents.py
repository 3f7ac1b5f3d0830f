"""Real writers and readers for the document tests: `make FOLDER`, or `open FILE` to print a DOCX or XLSX as JSON."""

import datetime
import io
import json
import sys
from pathlib import Path

import docx
import openpyxl
import pptx
import xlsxwriter
from msoffcrypto.format.ooxml import OOXMLFile
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas


def make_docx(folder: Path) -> None:
    document = docx.Document()
    document.add_heading("Lease", 1)
    paragraph = document.add_paragraph("Rent is ")
    paragraph.add_run("9").bold = True
    paragraph.add_run("50 € ").bold = True
    due = paragraph.add_run("& due <monthly>.")
    document.add_comment(due, text="Too high?", author="Tenant")
    document.add_paragraph("Keys", "List Bullet")
    document.add_paragraph("Sign", "List Number")
    document.add_paragraph("Pay", "List Number")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Room"
    table.cell(0, 2).text = "Area"
    table.cell(1, 0).text = "a|b"
    table.cell(1, 2).text = "12"
    document.sections[0].footer.paragraphs[0].text = "Draft"
    document.save(str(folder / "lease.docx"))


def make_xlsx(folder: Path) -> None:
    with xlsxwriter.Workbook(folder / "orders.xlsx") as workbook:
        sheet = workbook.add_worksheet("Orders 2027")
        sheet.merge_range("A1:C1", "Spring orders")
        sheet.write_row("A3", ["Day", "Zip", "Share", "Note", "Net"])
        sheet.write("A4", datetime.date(2027, 3, 1), workbook.add_format({"num_format": 14}))
        sheet.write("B4", 2134, workbook.add_format({"num_format": "00000"}))
        sheet.write("C4", 0.07, workbook.add_format({"num_format": 9}))
        sheet.write_formula("E4", "=0.1+0.2", None, 0.1 + 0.2)
        sheet.write("A5", datetime.datetime(2027, 3, 2, 14, 30), workbook.add_format({"num_format": 22}))
        sheet.write_row("B5", ["90210", 0.5, "two\nlines", 4])
        workbook.add_worksheet("Spare").hide()
    with (folder / "orders.xlsx").open("rb") as plain, (folder / "locked.xlsx").open("wb") as locked:
        OOXMLFile(plain).encrypt("secret", locked)
    uncomputed = openpyxl.Workbook()
    for row in [["a", "b"], [2, "=A2*2"]]:
        uncomputed.active.append(row)
    uncomputed.save(folder / "uncomputed.xlsx")


def make_pptx(folder: Path) -> None:
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Plan"
    slide.placeholders[1].text = "Grow\nIn Lyon"
    slide.placeholders[1].text_frame.paragraphs[1].level = 1
    slide.notes_slide.notes_text_frame.text = "Pause here"
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    table = slide.shapes.add_table(2, 2, 0, 0, 900_000, 900_000).table
    for cell, text in zip(table.iter_cells(), ["City", "Staff", "Lyon", "4"], strict=True):
        cell.text = text
    figures = CategoryChartData()
    figures.categories = ["Q1", "Q2"]
    figures.add_series("Sales", [3, 5])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 900_000, 900_000, 900_000, figures)
    deck.save(str(folder / "plan.pptx"))


def make_pdfs(folder: Path) -> None:
    picture = Image.new("RGB", (40, 40), "grey")
    picture.save(folder / "scan.pdf")
    picture.save(folder / "photo.png")
    picture.save(folder / "photo.jpg")
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))
    restricted = StandardEncryption("", "owner", canCopy=0, strength=128)
    for name, encryption in [("invoice", None), ("locked", "secret"), ("restricted", restricted)]:
        canvas = Canvas(str(folder / f"{name}.pdf"), encrypt=encryption)
        canvas.drawString(50, 800, "Invoice 42")
        canvas.setFont("Vera", 12)
        canvas.drawString(50, 786, "Café crème")
        canvas.drawRightString(400, 786, "3.50")
        canvas.showPage()
        canvas.drawInlineImage(picture, 50, 50)
        canvas.showPage()
        canvas.drawString(50, 800, "Payment is due within")
        canvas.drawString(50, 786, "thirty days.")
        canvas.save()


def open_docx(file: io.BytesIO) -> object:
    document = docx.Document(file)
    return {
        "paragraphs": [[paragraph.style.name, paragraph.text] for paragraph in document.paragraphs if paragraph.text],
        "bold": [run.text for paragraph in document.paragraphs for run in paragraph.runs if run.bold],
        "links": [link.address for paragraph in document.paragraphs for link in paragraph.hyperlinks],
        "rows": [[cell.text for cell in row.cells] for table in document.tables for row in table.rows],
    }


def open_xlsx(file: io.BytesIO) -> object:
    sheet = openpyxl.load_workbook(file).active
    return {
        "cells": [[cell.data_type, cell.value] for row in sheet.iter_rows(min_row=2) for cell in row],
        "header": [sheet["A1"].value, sheet["A1"].font.bold, sheet.freeze_panes],
    }


if __name__ == "__main__":
    path = Path(sys.argv[2])
    if sys.argv[1] == "make":
        for make in [make_docx, make_xlsx, make_pptx, make_pdfs]:
            make(path)
    else:
        opener = open_docx if path.suffix == ".docx" else open_xlsx
        print(json.dumps(opener(io.BytesIO(path.read_bytes())), default=str))
