#include "deck/pull_expression.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <numbers>

#include "deck/text.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::deck {
namespace {

struct BadExpression {
    std::string why;
};

struct ExpressionFunction {
    std::string_view name;
    PullOperator kind;
    int operands = 1;  // zero for any number
    double factor = 1;
};

constexpr ExpressionFunction expression_functions[] = {{"sqrt", PULL_SQRT},
                                                       {"exp", PULL_EXP},
                                                       {"ln", PULL_LOG},
                                                       {"log", PULL_LOG},
                                                       {"log2", PULL_LOG, 1, std::numbers::log2e},
                                                       {"log10", PULL_LOG, 1, std::numbers::log10e},
                                                       {"sin", PULL_SIN},
                                                       {"cos", PULL_COS},
                                                       {"tan", PULL_TAN},
                                                       {"asin", PULL_ASIN},
                                                       {"acos", PULL_ACOS},
                                                       {"atan", PULL_ATAN},
                                                       {"atan2", PULL_ATAN2, 2},
                                                       {"sinh", PULL_SINH},
                                                       {"cosh", PULL_COSH},
                                                       {"tanh", PULL_TANH},
                                                       {"abs", PULL_ABS},
                                                       {"min", PULL_MIN, 0},
                                                       {"max", PULL_MAX, 0},
                                                       {"sum", PULL_ADD, 0},
                                                       {"avg", PULL_ADD, 0}};

/// Descends through the levels of precedence. Each returns the operation that has its result.
class ExpressionParser {
public:
    ExpressionParser(std::string_view text, int coordinate, std::vector<PullOperation>& operations)
        : rest_(text), coordinate_(coordinate), operations_(operations) {}

    void parse() {
        const int result = choice();
        if (!trimmed(rest_).empty()) fail("an operator");
        append({.kind = PULL_OUTPUT, .operands = {result}, .coordinate = coordinate_});
    }

private:
    static constexpr int deepest = 200;

    [[noreturn]] void fail(std::string_view expected) const {
        const std::string_view rest = trimmed(rest_);
        throw BadExpression{rest.empty() ? format("expected {} at the end", expected)
                                         : format("expected {} at '{}'", expected, rest)};
    }

    bool take(std::string_view sign) {
        rest_ = trimmed(rest_);
        if (!rest_.starts_with(sign)) return false;
        rest_.remove_prefix(sign.size());
        return true;
    }

    void expect(std::string_view sign) {
        if (!take(sign)) fail(format("'{}'", sign));
    }

    int append(const PullOperation& operation) {
        operations_.push_back(operation);
        return size_of(operations_) - 1;
    }

    int number(double value) { return append({.number = value}); }
    int apply(PullOperator kind, int first, int second = 0, int third = 0) {
        return append({kind, {first, second, third}});
    }
    int is_zero(int operand) { return apply(PULL_EQUAL, operand, number(0)); }

    int choice() {
        if (++depth_ > deepest) throw BadExpression{"it is nested too deeply"};
        int result = either();
        if (take("?")) {
            const int if_true = choice();
            expect(":");
            result = apply(PULL_CHOOSE, result, if_true, choice());
        }
        --depth_;
        return result;
    }

    int either() {
        int left = both();
        while (take("||")) {
            const int right = is_zero(both());
            left = is_zero(apply(PULL_MIN, is_zero(left), right));
        }
        return left;
    }

    int both() {
        int left = comparison();
        while (take("&&")) {
            const int right = is_zero(comparison());
            left = is_zero(apply(PULL_MAX, is_zero(left), right));
        }
        return left;
    }

    int comparison() {
        for (int left = sum();;) {
            if (take("<=")) {
                left = is_zero(apply(PULL_LESS, sum(), left));
            } else if (take(">=")) {
                left = is_zero(apply(PULL_LESS, left, sum()));
            } else if (take("<")) {
                left = apply(PULL_LESS, left, sum());
            } else if (take(">")) {
                left = apply(PULL_LESS, sum(), left);
            } else if (take("==")) {
                left = apply(PULL_EQUAL, left, sum());
            } else if (take("!=")) {
                left = is_zero(apply(PULL_EQUAL, left, sum()));
            } else {
                return left;
            }
        }
    }

    int sum() {
        for (int left = product();;) {
            const bool adds = take("+");
            if (!adds && !take("-")) return left;
            left = apply(adds ? PULL_ADD : PULL_SUBTRACT, left, product());
        }
    }

    int product() {
        for (int left = power();;) {
            const bool multiplies = take("*");
            if (!multiplies && !take("/")) return left;
            left = apply(multiplies ? PULL_MULTIPLY : PULL_DIVIDE, left, power());
        }
    }

    /// Powers bind from the right, and more tightly than a sign.
    int power() {
        if (++depth_ > deepest) throw BadExpression{"it is nested too deeply"};
        const bool negates = !take("+") && take("-");
        int result = operand();
        if (take("^")) result = apply(PULL_POWER, result, power());
        --depth_;
        return negates ? apply(PULL_MULTIPLY, result, number(-1)) : result;
    }

    int operand() {
        if (take("(")) {
            const int inner = choice();
            expect(")");
            return inner;
        }
        const auto is_in_name = [](unsigned char sign) {
            return std::isalnum(sign) || sign == '_';
        };
        const std::string_view name =
            rest_.substr(0, std::ranges::find_if_not(rest_, is_in_name) - rest_.begin());
        if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0]))) return literal();
        rest_.remove_prefix(name.size());
        return take("(") ? call(name) : variable(name);
    }

    int literal() {
        double value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (error != std::errc{} || !(std::abs(value) <= std::numeric_limits<float>::max()))
            fail("a number, a name or '('");
        rest_.remove_prefix(end - rest_.data());
        return number(value);
    }

    int variable(std::string_view name) {
        if (name == "t") return append({PULL_TIME});
        if (name == "_pi") return number(std::numbers::pi);
        if (name == "_e") return number(std::numbers::e);
        for (int input = 0; input < coordinate_; ++input) {
            if (name == format("x{}", input + 1))
                return append({.kind = PULL_INPUT, .coordinate = input});
        }
        throw BadExpression{
            format("'{}' is neither an earlier coordinate, such as x1, nor t, _pi or _e", name)};
    }

    int call(std::string_view name) {
        const auto function =
            std::ranges::find(expression_functions, name, &ExpressionFunction::name);
        if (function == std::end(expression_functions))
            throw BadExpression{format("Tessera does not support the function '{}'", name)};
        int result = choice(), count = 1;
        for (; take(","); ++count) result = apply(function->kind, result, choice());
        expect(")");
        if (function->operands > 0 && count != function->operands)
            throw BadExpression{
                format("{} takes {}, not {} arguments", name, function->operands, count)};
        if (function->operands == 1) result = apply(function->kind, result);
        const double factor = name == "avg" ? 1.0 / count : function->factor;
        return factor == 1 ? result : apply(PULL_MULTIPLY, result, number(factor));
    }

    std::string_view rest_;
    int coordinate_;
    std::vector<PullOperation>& operations_;
    int depth_ = 0;
};

}  // namespace

std::string compile_expression(std::string_view text, int coordinate,
                               std::vector<PullOperation>& operations) try {
    ExpressionParser(text, coordinate, operations).parse();
    return {};
} catch (const BadExpression& fault) {
    return fault.why;
}

}  // namespace tessera::deck
