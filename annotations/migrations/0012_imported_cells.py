"""An imported response may be something other than a number."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0011_any_language_tag"),
    ]

    operations = [
        migrations.AddField(
            model_name="importedresponse",
            name="cell",
            field=models.TextField(db_default="", default=""),
        ),
    ]
