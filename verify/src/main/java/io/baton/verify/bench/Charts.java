package io.baton.verify.bench;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.util.List;
import java.util.Map;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.plot.ValueMarker;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.category.BarRenderer;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.data.category.DefaultCategoryDataset;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** Draws a scenario's results. */
final class Charts {
  private static final int WIDTH = 900;
  private static final long BUCKET_NANOS = 20_000_000;
  private static final Map<Contender, Color> COLOURS =
      Map.of(
          Contender.BATON, new Color(0x1f6fb2),
          Contender.VALKEY, new Color(0xe69f00),
          Contender.REDIS, new Color(0x999999));

  private Charts() {}

  static void draw(Results results, Path dir, String name) throws IOException {
    Files.createDirectories(dir);
    Map<String, Double> costs = results.costRatios();
    if (!costs.isEmpty()) {
      save(bars(costs), dir.resolve(name + ".png"), 100 + 24 * costs.size());
    }
    if (!results.timelines().isEmpty()) {
      save(lines(name, results.timelines()), dir.resolve(name + "-latency.png"), 320);
    }
  }

  private static JFreeChart bars(Map<String, Double> ratios) {
    var data = new DefaultCategoryDataset();
    ratios.forEach((label, ratio) -> data.addValue(ratio, "Baton", label));
    JFreeChart chart =
        ChartFactory.createBarChart(
            "Baton / better peer: less is better",
            "",
            "",
            data,
            PlotOrientation.HORIZONTAL,
            false,
            false,
            false);
    CategoryPlot plot = chart.getCategoryPlot();
    plot.addRangeMarker(new ValueMarker(1, Color.BLACK, new BasicStroke(1)));
    plot.getDomainAxis().setMaximumCategoryLabelWidthRatio(0.5f);
    ((BarRenderer) plot.getRenderer()).setBarPainter(new StandardBarPainter());
    plot.getRenderer().setSeriesPaint(0, COLOURS.get(Contender.BATON));
    return chart;
  }

  private static JFreeChart lines(String event, Map<Contender, List<Writer.Sample>> timelines) {
    var data = new XYSeriesCollection();
    JFreeChart chart =
        ChartFactory.createXYLineChart(
            "Client latency through a " + event, "Seconds since the command", "", data);
    XYPlot plot = chart.getXYPlot();
    var millis = new LogAxis("Slowest SET in each 20 ms, ms");
    millis.setNumberFormatOverride(new DecimalFormat("#,##0.##"));
    millis.setTickUnit(new NumberTickUnit(1));
    millis.setLabelFont(plot.getDomainAxis().getLabelFont());
    plot.setRangeAxis(millis);
    plot.setRangeGridlinePaint(Color.LIGHT_GRAY);
    timelines.forEach(
        (contender, samples) -> {
          plot.getRenderer().setSeriesPaint(data.getSeriesCount(), COLOURS.get(contender));
          plot.getRenderer().setSeriesStroke(data.getSeriesCount(), new BasicStroke(1.5f));
          data.addSeries(worstByBucket(contender, samples));
        });
    return chart;
  }

  private static XYSeries worstByBucket(Contender contender, List<Writer.Sample> samples) {
    var series =
        new XYSeries(contender.label(), /* autoSort= */ true, /* allowDuplicateXValues= */ false);
    for (Writer.Sample sample : samples) {
      long bucket = sample.sentNanos() / BUCKET_NANOS;
      double second = bucket * BUCKET_NANOS / 1e9;
      int index = series.indexOf(second);
      double worst = index < 0 ? 0 : series.getY(index).doubleValue();
      series.addOrUpdate(second, Math.max(worst, sample.stallNanos() / 1e6));
    }
    return series;
  }

  private static void save(JFreeChart chart, Path file, int height) throws IOException {
    chart.getPlot().setBackgroundPaint(Color.WHITE);
    chart.getTitle().setFont(new Font(Font.SANS_SERIF, Font.BOLD, 15));
    ChartUtils.saveChartAsPNG(file.toFile(), chart, WIDTH, height);
  }
}
