"""Systems count the passages that were cut. Earlier ones did not mark them."""

from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0012_imported_cells'),
    ]

    operations = [
        migrations.AddField(
            model_name='system',
            name='passages_cut',
            field=models.PositiveIntegerField(default=0),
        ),
    ]
