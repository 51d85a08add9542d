// BDDL, to the tree that syntax.ts types. After a change: npm run generate --workspace @teamgraph/bddl
//
// Nothing backtracks past a keyword. Where the text goes wrong, a rule reports it on the spot through `options`, so
// that a message can say what was being read. Every token takes the blank space after it.

{{
  const NAME = /\??[\w\u00C0-\u1FFF\u3040-\uD7FF][\w.'\u00C0-\u1FFF\u3040-\uD7FF-]*(?:(?<=_)\*)?/y;
  const TAB = 9, FORM_FEED = 12, SPACE = 32, SEMICOLON = 59, NO_BREAK_SPACE = 160;
  const CONNECTIVES = new Set(['and', 'or', 'not', 'imply', 'forall', 'exists', 'forn', 'forpairs', 'fornpairs']);
}}

{
  const { expected: fail, unclosed, tooDeep, nestedInAtom, maxNesting } = options;
  let nesting = 0;

  // peggy tests a character class with one regular expression for each character, and keeps them all in an array.
  // Moving its cursor over whole names and whole stretches of blank space makes the parser three times as fast.
  function finishName() {
    NAME.lastIndex = peg$currPos - 1;
    if (!NAME.test(input)) return false;
    peg$currPos = NAME.lastIndex;
    return true;
  }

  function skipBlank() {
    const text = input;
    let at = peg$currPos;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === SPACE || (code >= TAB && code <= FORM_FEED) || code === NO_BREAK_SPACE) continue;
      if (code !== SEMICOLON) break;
      const lineEnd = text.indexOf('\n', at);
      at = lineEnd < 0 ? text.length - 1 : lineEnd;
    }
    peg$currPos = at;
    return true;
  }
}

Problem "problem"
  = _ start:ProblemStart name:ProblemName sections:Section* SectionsEnd End { return { at: start, name, sections }; }

BareCondition "condition"
  = _ @RequiredCondition End

ProblemStart
  = "(" _ ("define"i Boundary / "" { fail('"define"', offset(), ['define']); }) { return offset(); }
  / "" { fail('"(define (problem NAME) ...)"', offset()); }

ProblemName
  = "(" _ ("problem"i Boundary / "" { fail('"problem"', offset(), ['problem']); }) @RequiredName Close
  / "" { fail('"(problem NAME)"', offset()); }

Section
  = "(" _ section:SectionBody Close { section.at = offset(); return section; }

SectionBody
  = ":domain"i Boundary name:RequiredName { return { kind: 'domain', at: 0, name }; }
  / ":objects"i Boundary groups:ObjectGroup* { return { kind: 'objects', at: 0, groups }; }
  / ":init"i Boundary conditions:Condition* { return { kind: 'init', at: 0, conditions }; }
  / ":goal"i Boundary condition:RequiredCondition SecondGoal? { return { kind: 'goal', at: 0, condition }; }
  / ":requirements"i Boundary (":"? Name)* { return { kind: 'requirements', at: 0 }; }
  / "" { fail('a section', offset(), [':domain', ':objects', ':init', ':goal', ':requirements']); }

SecondGoal
  = "(" { fail('")": :goal holds one condition, so wrap several in (and ...)', offset()); }

SectionsEnd
  = ")" _
  / !. { unclosed(); }
  / "" { fail('a section or ")"', offset()); }

ObjectGroup
  = names:Name+ type:("-" _ @RequiredName)? { return { names, type }; }

Condition
  = Enter condition:ConditionBody Close { nesting--; condition.at = offset(); return condition; }

Enter
  = "(" _ { if (++nesting > maxNesting) tooDeep(offset()); }

ConditionBody
  = head:Head @(
      !{ return CONNECTIVES.has(head.text); } args:Name* ("(" { nestedInAtom(head, offset(), [...CONNECTIVES]); })?
        { return { kind: 'atom', at: 0, predicate: head.text, args }; }
    / &{ return head.text === 'and' || head.text === 'or'; } operands:Condition*
        { return { kind: head.text, at: 0, operands }; }
    / &{ return head.text === 'not'; } operand:RequiredCondition
        { return { kind: 'not', at: 0, operand }; }
    / &{ return head.text === 'imply'; } premise:RequiredCondition conclusion:RequiredCondition
        { return { kind: 'imply', at: 0, premise, conclusion }; }
    / &{ return head.text === 'forall' || head.text === 'exists'; } binding:Binding body:RequiredCondition
        { return { kind: head.text, at: 0, binding, body }; }
    / &{ return head.text === 'forn'; } count:Count binding:Binding body:RequiredCondition
        { return { kind: 'forn', at: 0, count, binding, body }; }
    / &{ return head.text === 'forpairs'; } left:Binding right:Binding body:RequiredCondition
        { return { kind: 'forpairs', at: 0, left, right, body }; }
    / count:Count left:Binding right:Binding body:RequiredCondition
        { return { kind: 'fornpairs', at: 0, count, left, right, body }; }
    )

Head
  = !"?" name:Name { name.text = name.text.toLowerCase(); return name; }
  / "" { fail('a predicate or a connective', offset()); }

RequiredCondition
  = Condition
  / "" { fail('a condition in parentheses', offset()); }

Binding
  = "(" _ variable:RequiredName ("-" _ / "" { fail('"-" and a type, as in (?cup - cup.n.01)', offset()); })
    type:RequiredName Close { return { variable, type }; }
  / "" { fail('a variable and its type, such as (?cup - cup.n.01)', offset()); }

Count
  = "(" _ digits:$[0-9]|1..9| _ ")" _ { return Number(digits); }
  / "" { fail('a whole number in parentheses, such as (2)', offset()); }

RequiredName
  = Name
  / "" { fail('a name', offset()); }

Name
  = text:$(!")" . &{ return finishName(); }) _ { return { text, at: offset() }; }

Boundary
  = ![a-zA-Z0-9_.-] _

Close
  = ")" _
  / !. { unclosed(); }
  / "" { fail('")"', offset()); }

End
  = !.
  / "" { fail('the end of the text, as every "(" is closed', offset()); }

_
  = &{ return skipBlank(); }
